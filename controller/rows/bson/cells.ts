import { isRecord } from '../../support/collections.ts';
import { BadValue, Decimal, isStruct, Native, numberOf, type Struct, type Value } from '../value.ts';
import { dateText } from './dates.ts';
import { fractionCell, integerCell } from './numbers.ts';

/*
 * The cell of a BSON value is its Extended JSON in one spelling, so that equal cells are equal values. It differs from the
 * standard in three ways:
 * - A bare number is always an Int32, so `JSON.parse` reads a cell exactly.
 * - A `$` is put before a name that begins with one, so that no document passes for a value such as `{"$oid": …}`; and
 *   before one that a JavaScript object would move or lose, which is one of digits or `__proto__`.
 * - `MISSING` stands for a field that a document lacks.
 */

const NEEDS_ESCAPE = /^(\$|\d+$|__proto__$)/;
const UUID_SUBTYPE = '04';

/** What `JSON.parse` makes of a cell. */
export type Parsed = null | boolean | number | string | Parsed[] | { [name: string]: Parsed };

export function escapedName(name: string): string {
  return NEEDS_ESCAPE.test(name) ? `$${name}` : name;
}

export function unescapedName(name: string): string {
  return name.startsWith('$') ? name.slice(1) : name;
}

/** Such as `$oid`. Undefined for a document. */
export function tagOf(object: object): string | undefined {
  const [first = ''] = Object.keys(object);
  return /^\$[a-z]/.test(first) ? first : undefined;
}

/** Any BSON value that a plain one would not give back: all but text, an Int32, a boolean and null. */
export class Bson extends Native {
  readonly cell: string;
  #plain: Value | undefined;
  #opened: Value | undefined;

  constructor(cell: string, plain?: Value) {
    super();
    this.cell = cell;
    this.#plain = plain;
  }

  get plain(): Value {
    if (this.#plain === undefined) this.#plain = plainFrom(JSON.parse(this.cell) as Parsed);
    return this.#plain;
  }

  get opened(): Value {
    if (this.#opened !== undefined) return this.#opened;
    const parsed = JSON.parse(this.cell) as Parsed;
    const member = (inner: Parsed): Value => bsonValue(JSON.stringify(inner));
    if (Array.isArray(parsed)) this.#opened = parsed.map(member);
    else this.#opened = isRecord(parsed) && !tagOf(parsed) ? structFrom(parsed, member) : this;
    return this.#opened;
  }
}

export const MISSING = new Bson('{"$missing":true}', null);

/** The inverse of `bsonCell`. */
export function bsonValue(cell: string): Value {
  if (cell === MISSING.cell) return MISSING;
  return cell.startsWith('{') || cell.startsWith('[') ? new Bson(cell) : (JSON.parse(cell) as Value);
}

/** A plain number gets the smallest type that holds it. A missing field is left out of a document, and is null in a list. */
export function bsonCell(value: Value): string {
  if (value instanceof Bson) return value.cell;
  if (value instanceof Decimal) return fractionCell(value.text);
  if (typeof value === 'number' && value === (value | 0)) return String(value);
  if (typeof value === 'number' || typeof value === 'bigint') return integerCell(BigInt(value));
  if (Array.isArray(value)) return `[${value.map((item) => bsonCell(item === MISSING ? null : item)).join(',')}]`;
  if (!isStruct(value)) return JSON.stringify(value);
  return documentCell(Object.entries(value).map(([name, inner]) => [name, bsonCell(inner)]));
}

export function documentCell(members: Iterable<readonly [name: string, cell: string]>): string {
  const present = [...members].filter(([, cell]) => cell !== MISSING.cell);
  return `{${present.map(([name, cell]) => `${JSON.stringify(escapedName(name))}:${cell}`).join(',')}}`;
}

export function binaryCell(bytes: Buffer, subtype: number): string {
  return `{"$binary":{"base64":"${bytes.toString('base64')}","subType":"${subtype.toString(16).padStart(2, '0')}"}}`;
}

/** Stands for what is read and could not be written again as it is. */
export function unsupportedCell(why: string): string {
  return JSON.stringify({ $unsupported: why });
}

export function whyUnsupported(cell: string): string | undefined {
  return cell.startsWith('{"$unsupported":') ? (JSON.parse(cell) as { $unsupported: string }).$unsupported : undefined;
}

/** A member of a value such as `$binary`, as text. */
export function partOf(body: unknown, name: string): string {
  const part = isRecord(body) ? body[name] : undefined;
  if (typeof part === 'string' || typeof part === 'number') return String(part);
  throw new BadValue(`its ${name} is missing`);
}

/** The value outside MongoDB, by its tag. One that has no entry stays as Extended JSON has it. */
const PLAIN: Record<string, (body: Parsed) => Value> = {
  $oid: String,
  $symbol: String,
  $code: String,
  $numberLong: (digits) => numberOf(digits as string),
  $numberDouble: (text) => new Decimal(text as string),
  $numberDecimal: (text) => new Decimal(text as string),
  $date: (body) => (typeof body === 'string' ? body : dateText(BigInt(partOf(body, '$numberLong')))),
  $regularExpression: (body) => `/${partOf(body, 'pattern')}/${partOf(body, 'options')}`,
  $binary(body) {
    const hex = Buffer.from(partOf(body, 'base64'), 'base64').toString('hex');
    const isUuid = partOf(body, 'subType') === UUID_SUBTYPE && hex.length === 32;
    return isUuid ? hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') : `\\x${hex}`;
  },
};

function plainFrom(parsed: Parsed): Value {
  if (typeof parsed !== 'object' || parsed === null) return parsed;
  if (Array.isArray(parsed)) return parsed.map(plainFrom);
  const tag = tagOf(parsed);
  return tag ? (PLAIN[tag]?.(parsed[tag] ?? null) ?? parsed) : structFrom(parsed, plainFrom);
}

function structFrom(document: Record<string, Parsed>, member: (inner: Parsed) => Value): Struct {
  return Object.fromEntries(Object.entries(document).map(([name, inner]) => [unescapedName(name), member(inner)]));
}
