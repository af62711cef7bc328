import { convert, readsAsNumber } from '../../rows/convert.ts';
import { BadValue, numberOf, show, type Value } from '../../rows/value.ts';
import type { RunSettings } from '../connector.ts';
import type { NumberReader } from './numbers.ts';

const CONVERSION = /\b(?:toDecimal|int|double)\(/;
const CONVERTED_COLUMN = /\b(?:toDecimal|int|double)\(\s*(?:row\[["']([^"']*)["']\]|(?:row\.)?(\w+))\s*\)/g;

function converts({ transformer, config }: RunSettings['sourceTransformers'][number]): boolean {
  if (transformer === 'strings.format') return /\{value:[^{}]*[df%]\}/.test(JSON.stringify(config));
  return transformer === 'int.to_int64' || transformer === 'int.divide';
}

/**
 * Expressions and transformers know only numbers with a point. For a column that they make numbers of, gives what
 * readies its text for them, or throws a `BadValue` where they would take it for another number.
 */
export function forComputing(
  column: string,
  { fields = [], sourceTransformers = [] }: Partial<Pick<RunSettings, 'fields' | 'sourceTransformers'>>,
  readNumber: NumberReader,
): ((text: string) => Value) | undefined {
  const expressions = fields.flatMap(({ expression = '' }) => (CONVERSION.test(expression) ? [expression] : []));
  if (!expressions.length && !sourceTransformers.some(converts)) return undefined;

  const transformer = sourceTransformers.find(({ config }) => JSON.stringify(config).includes(JSON.stringify(column)));
  const converted = expressions.flatMap((one) => Array.from(one.matchAll(CONVERTED_COLUMN), ([, a, b]) => a ?? b));
  if (transformer ? converts(transformer) : converted.includes(column))
    return (text) => {
      const plain = readNumber(text);
      return plain === text ? text : numberOf(String(convert(plain, 'decimal')));
    };
  if (
    !transformer &&
    !expressions.some((one) => one.split(/\W+/).includes(column) || one.replaceAll("'", '"').includes(`"${column}"`))
  )
    return undefined;
  // Something else works on the text first, and must find it as it is written.
  return (text) => {
    if (!readsAsNumber(text.trim()) || Number(readNumber(text)) === Number(text)) return text;
    throw new BadValue(`${show(text)} would be taken for ${Number(text)}. Make a number of it before any other step`);
  };
}
