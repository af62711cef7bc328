import { MISSING, partOf, tagOf, unescapedName, type Parsed } from '../../rows/bson/cells.ts';
import { BadValue } from '../../rows/value.ts';
import type { Cells } from '../target.ts';
import type { Driver } from './client.ts';

/** A Map, as the driver writes that in its order and takes no name in it for more than a name. */
export type Document = Map<string, unknown>;

const LONE_SURROGATE = /\p{Cs}/u;

/** The driver asks a date only for this, and a `Date` ends in the year 275760. */
class AnyDate extends Date {
  readonly #ms: number;

  constructor(ms: number) {
    super(ms);
    this.#ms = ms;
  }

  override getTime(): number {
    return this.#ms;
  }
}

/** What the driver writes as the value of a cell. Throws a `BadValue` for what it would not write as it is. */
export function driverValue(cell: string | null, driver: Driver): unknown {
  return cell === null ? null : valueFrom(JSON.parse(cell) as Parsed, driver);
}

/** Without the fields that are missing. */
export function documentOf(cells: Cells, driver: Driver): Document {
  const present = Object.entries(cells).filter(([, cell]) => cell !== MISSING.cell);
  return new Map(present.map(([name, cell]) => [checkedName(name), driverValue(cell, driver)]));
}

function valueFrom(parsed: Parsed, driver: Driver): unknown {
  if (typeof parsed === 'string') return checkedText(parsed);
  if (typeof parsed !== 'object' || parsed === null) return parsed;
  if (Array.isArray(parsed)) return parsed.map((item) => valueFrom(item, driver));
  const tag = tagOf(parsed);
  if (tag) return taggedValue(tag, parsed, driver);
  const members = Object.entries(parsed);
  return new Map(members.map(([name, inner]) => [checkedName(unescapedName(name)), valueFrom(inner, driver)]));
}

function taggedValue(tag: string, parsed: Record<string, Parsed>, driver: Driver): unknown {
  const body = parsed[tag];
  if (tag === '$oid') return driver.ObjectId.createFromHexString(body as string);
  if (tag === '$numberDouble') return new driver.Double(Number(body));
  if (tag === '$date') return typeof body === 'string' ? new Date(body) : farDate(partOf(body, '$numberLong'), driver);
  if (tag === '$unsupported') throw new BadValue(body as string);
  if (tag === '$binary')
    return driver.Binary.createFromBase64(partOf(body, 'base64'), parseInt(partOf(body, 'subType'), 16));
  return driver.BSON.EJSON.deserialize(parsed, { relaxed: false });
}

function farDate(ms: string, driver: Driver): Date {
  if (driver.Long.fromNumber(Number(ms)).toString() === ms) return new AnyDate(Number(ms));
  throw new BadValue(`the driver cannot write the date of ${ms} ms exactly`);
}

function checkedName(name: string): string {
  if (name.includes('\0'))
    throw new BadValue(`the name ${JSON.stringify(name)} has a NUL, which MongoDB does not take`);
  return checkedText(name);
}

function checkedText(text: string): string {
  if (LONE_SURROGATE.test(text)) throw new BadValue('it has half of a surrogate pair, which UTF-8 cannot hold');
  return text;
}
