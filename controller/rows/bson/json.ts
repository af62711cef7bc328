import { toDatetime } from '../dates.ts';
import { BadValue, isNumber, isStruct, parseExactJson, show, textOf, type Value } from '../value.ts';
import { binaryCell, bsonCell, documentCell, partOf } from './cells.ts';
import { dateCell, millisecondsIn } from './dates.ts';
import { decimalCell, doubleCell, longCell } from './numbers.ts';

/** The quote that opens a name which `escapedName` changes. No quote inside a string or at its end can match. */
const BEFORE_ESCAPED_NAME = /(?<=[{,]\s*)"(?=(?:(?:\$|\\u0024)(?:[^"\\]|\\.)*|\d+|__proto__)"\s*:)/g;
const ESCAPED_NAME = /(?<=[{,])"\$((?:\$(?:[^"\\]|\\.)*|\d+|__proto__))":/g;

const WHOLE = /^-?\d{1,19}$/;
const DOUBLE = /^(NaN|-?Infinity|-?\d+(\.\d+)?(e[+-]?\d+)?)$/i;

/** The cell for each value of Extended JSON, canonical or relaxed. */
const TAGGED: Record<string, (body: Value) => string> = {
  $oid: (body) => `{"$oid":"${textLike(body, /^[\da-f]{24}$/i).toLowerCase()}"}`,
  $numberInt(body) {
    const number = Number(textLike(body, WHOLE));
    if (number !== (number | 0)) throw new BadValue(`${number} is out of the range of an Int32`);
    return String(number);
  },
  $numberLong: (body) => longCell(BigInt(textLike(body, WHOLE))),
  $numberDouble: (body) => doubleCell(Number(textLike(body, DOUBLE))),
  $numberDecimal: (body) => decimalCell(textLike(body)),
  $date(body) {
    if (typeof body === 'string') return dateCell(millisecondsIn(toDatetime(body)));
    return dateCell(BigInt(textLike(partOf(body, '$$numberLong'), WHOLE)));
  },
  $uuid: (body) => uuidCell(textLike(body)),
  $binary(body) {
    const bytes = Buffer.from(textLike(partOf(body, 'base64'), /^[\w+/]*={0,2}$/), 'base64');
    return binaryCell(bytes, parseInt(textLike(partOf(body, 'subType'), /^[\da-f]{1,2}$/i), 16));
  },
  $regularExpression(body) {
    const options = Array.from(textLike(partOf(body, 'options'), /^[ilmsux]*$/));
    return JSON.stringify({
      $regularExpression: { pattern: partOf(body, 'pattern'), options: options.sort().join('') },
    });
  },
  $timestamp(body) {
    const [t, i] = ['t', 'i'].map((name) => Number(textLike(partOf(body, name), /^\d{1,10}$/)));
    return JSON.stringify({ $timestamp: { t, i } });
  },
  $symbol: (body) => JSON.stringify({ $symbol: textLike(body) }),
  $code: (body) => JSON.stringify({ $code: textLike(body) }),
  $minKey: () => '{"$minKey":1}',
  $maxKey: () => '{"$maxKey":1}',
};

export function uuidCell(text: string): string {
  const hex = textLike(text, /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i).replaceAll('-', '');
  return binaryCell(Buffer.from(hex, 'hex'), 4);
}

/** Plain JSON, in which `{"$oid": …}` and `{"$gt": …}` are documents like any other. Names keep their order. */
export function cellOfJson(text: string): string {
  return cellFrom(parseInOrder(text), false);
}

export function cellOfExtendedJson(text: string): string {
  return cellFrom(parseInOrder(text), true);
}

/** Standard Extended JSON, except that a document's own name such as `$oid` keeps the second `$` that tells it apart. */
export function extendedJsonOf(cell: string): string {
  return cell.replace(ESCAPED_NAME, (escaped, name: string) => (looksLikeTag(name) ? escaped : `"${name}":`));
}

function looksLikeTag(name: string): boolean {
  return Object.hasOwn(TAGGED, name.replace(/^\$+/, '$'));
}

function parseInOrder(text: string): Value {
  try {
    return parseExactJson(text.replace(BEFORE_ESCAPED_NAME, '"$$'));
  } catch (error) {
    throw error instanceof BadValue ? new BadValue(`${show(text)} is not JSON`) : error;
  }
}

function cellFrom(value: Value, isExtended: boolean): string {
  if (Array.isArray(value)) return `[${value.map((item) => cellFrom(item, isExtended)).join(',')}]`;
  if (!isStruct(value)) return bsonCell(value);
  const members = Object.entries(value).map(([name, inner]) => [name.replace(/^\$/, ''), inner] as const);
  const [tag, body = null] = members.find(([name]) => isExtended && Object.hasOwn(TAGGED, name)) ?? [];
  if (tag !== undefined) return taggedCell(tag, body, members.length);
  const ownName = (name: string): string => (isExtended && looksLikeTag(name) ? name.slice(1) : name);
  return documentCell(members.map(([name, inner]) => [ownName(name), cellFrom(inner, isExtended)]));
}

function taggedCell(tag: string, body: Value, members: number): string {
  try {
    if (members > 1) throw new BadValue('it must be the only name in its object');
    return String(TAGGED[tag]?.(body));
  } catch (error) {
    throw error instanceof BadValue ? new BadValue(`${tag}: ${error.message}`) : error;
  }
}

function textLike(body: Value, form?: RegExp): string {
  const text = typeof body === 'string' || isNumber(body) ? textOf(body) : undefined;
  if (text === undefined || form?.test(text) === false) throw new BadValue(`${show(body)} is not of the right form`);
  return text;
}
