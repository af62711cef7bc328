import { isUtf8 } from 'node:buffer';
import { binaryCell, escapedName, unsupportedCell } from '../../rows/bson/cells.ts';
import { dateCell } from '../../rows/bson/dates.ts';
import { doubleCell, longCell } from '../../rows/bson/numbers.ts';
import { BadValue } from '../../rows/value.ts';
import type { Driver } from './client.ts';

/** The byte that begins each element, from bsonspec.org. */
export const TYPES = {
  double: 0x01,
  string: 0x02,
  document: 0x03,
  array: 0x04,
  binary: 0x05,
  objectId: 0x07,
  boolean: 0x08,
  date: 0x09,
  null: 0x0a,
  regex: 0x0b,
  code: 0x0d,
  symbol: 0x0e,
  int32: 0x10,
  timestamp: 0x11,
  long: 0x12,
  decimal: 0x13,
  maxKey: 0x7f,
  minKey: 0xff,
} as const;

/** It has its length twice. */
const OLD_BINARY = 2;
const LENGTH_BYTES = 4;

export interface Element {
  type: number;
  name: string;
  /** Where its value is in the document's bytes. */
  start: number;
  end: number;
}

/**
 * Makes cells of a document's own bytes. The driver's objects would not do: they reorder names of digits and those of a
 * DBRef, and lose a date past the year 275760.
 */
export class RawDocument {
  readonly #bytes: Buffer;
  readonly #driver: Driver;

  constructor(bytes: Buffer, driver: Driver) {
    this.#bytes = bytes;
    this.#driver = driver;
  }

  /** Those of the document, or of one inside it. */
  elements(offset = 0): Element[] {
    const found = this.#driver.BSON.onDemand.parseToElements(this.#bytes, offset);
    return Array.from(found, ([type, nameStart, nameLength, start, length]) => ({
      type,
      name: this.#text(nameStart, nameStart + nameLength),
      start,
      end: start + length,
    }));
  }

  /** By name, for the fields that are wanted. */
  cells(isWanted: (name: string) => boolean): Map<string, string> {
    const cells = new Map<string, string>();
    for (const element of this.elements().filter(({ name }) => isWanted(name))) {
      const { name } = element;
      try {
        if (cells.has(name)) throw twice(name);
        cells.set(name, this.#cellOf(element));
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        cells.set(name, unsupportedCell(error.message));
      }
    }
    return cells;
  }

  isUuid({ type, start, end }: Element): boolean {
    const { SUBTYPE_UUID } = this.#driver.Binary;
    return type === TYPES.binary && this.#bytes[start + LENGTH_BYTES] === SUBTYPE_UUID && end - start === 21;
  }

  #cellOf({ type, start, end }: Element): string {
    const bytes = this.#bytes;
    switch (type) {
      case TYPES.string:
        return this.#string(start, end);
      case TYPES.int32:
        return String(bytes.readInt32LE(start));
      case TYPES.double:
        return doubleCell(bytes.readDoubleLE(start));
      case TYPES.long:
        return longCell(bytes.readBigInt64LE(start));
      case TYPES.decimal:
        return `{"$numberDecimal":"${new this.#driver.Decimal128(bytes.subarray(start, end)).toString()}"}`;
      case TYPES.objectId:
        return `{"$oid":"${bytes.toString('hex', start, end)}"}`;
      case TYPES.date:
        return dateCell(bytes.readBigInt64LE(start));
      case TYPES.boolean:
        return String(bytes[start] !== 0);
      case TYPES.null:
        return 'null';
      case TYPES.document:
        return this.#document(start);
      case TYPES.array:
        return `[${this.elements(start)
          .map((item) => this.#cellOf(item))
          .join(',')}]`;
      default:
        return this.#rarerCellOf(type, start, end);
    }
  }

  #rarerCellOf(type: number, start: number, end: number): string {
    const bytes = this.#bytes;
    switch (type) {
      case TYPES.binary: {
        const subtype = bytes.readUInt8(start + LENGTH_BYTES);
        const header = (subtype === OLD_BINARY ? 2 : 1) * LENGTH_BYTES + 1;
        return binaryCell(bytes.subarray(start + header, end), subtype);
      }
      case TYPES.regex: {
        const [pattern, options] = this.#text(start, end).split('\0');
        return JSON.stringify({ $regularExpression: { pattern, options } });
      }
      case TYPES.timestamp:
        return `{"$timestamp":{"t":${bytes.readUInt32LE(start + 4)},"i":${bytes.readUInt32LE(start)}}}`;
      case TYPES.code:
        return `{"$code":${this.#string(start, end)}}`;
      case TYPES.symbol:
        return `{"$symbol":${this.#string(start, end)}}`;
      case TYPES.minKey:
        return '{"$minKey":1}';
      case TYPES.maxKey:
        return '{"$maxKey":1}';
      default:
        throw new BadValue('it holds a type that MongoDB has given up: undefined, DBPointer or code with scope');
    }
  }

  #document(start: number): string {
    const names = new Set<string>();
    const members = this.elements(start).map((element) => {
      if (names.has(element.name)) throw twice(element.name);
      names.add(element.name);
      return `${JSON.stringify(escapedName(element.name))}:${this.#cellOf(element)}`;
    });
    return `{${members.join(',')}}`;
  }

  #string(start: number, end: number): string {
    return JSON.stringify(this.#text(start + LENGTH_BYTES, end - 1));
  }

  #text(start: number, end: number): string {
    const text = this.#bytes.toString('utf8', start, end);
    if (text.includes('\uFFFD') && !isUtf8(this.#bytes.subarray(start, end)))
      throw new BadValue('it holds text that is not UTF-8');
    return text;
  }
}

function twice(name: string): BadValue {
  return new BadValue(`a document has the name ${JSON.stringify(name)} twice`);
}
