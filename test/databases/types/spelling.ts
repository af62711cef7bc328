import Big from 'big.js';
import { digest } from '../../../controller/support/digest.ts';
import type { Cell } from '../sessions.ts';
import type { Family } from './column-type.ts';

const LONGEST_SHOWN = 200;

const ifNumber = (spell: (text: string) => string) => (text: string) =>
  /^-?\d+(\.\d+)?(e[+-]?\d+)?$/.test(text) ? spell(text) : text;
const withSign = (value: number) => (Object.is(value, -0) ? '-0' : String(value));

const SPELLINGS: Record<Family, (text: string) => string> = {
  text: (text) => text,
  number: ifNumber((text) => new Big(text).toFixed()),
  float: ifNumber((text) => withSign(Math.fround(Number(text)))),
  double: ifNumber((text) => withSign(Number(text))),
  boolean: (text) => ({ true: '1', false: '0' })[text] ?? text,
  moment: (text) =>
    text
      .replace(/(?<=\d)T/, ' ')
      .replace(/(Z|\+00)(?=( BC)?$)/, '')
      .replace(/\.0+\b|(?<=\.\d*[1-9])0+\b/, '')
      .replace(/ 00:00:00(?!\.)/, ''),
  bytes: (text) => (/^[\\0]x/.test(text) ? text.slice(2).toUpperCase() : text),
  address: (text) => text.replace(text.includes(':') ? /\/128$/ : /\/32$/, ''),
};

/** One spelling for each value of the family, short enough to read in a failure. */
export function spell(cell: Cell, family: Family = 'text') {
  const text = cell && SPELLINGS[family](cell);
  return text && text.length > LONGEST_SHOWN ? `${text.slice(0, 20)}… ${text.length} long, ${digest(text)}` : text;
}
