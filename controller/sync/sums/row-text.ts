import type { SourceRow } from '../../connectors/source.ts';
import { bsonCell, bsonValue } from '../../rows/bson/cells.ts';
import { Decimal, isStruct, Native, type Row, type Value } from '../../rows/value.ts';

/** JSON has no exact numbers, so each value that is not plain is an object that says what it is. */
type Tagged =
  | null
  | boolean
  | string
  | number
  | Tagged[]
  | { bigint: string }
  | { decimal: string }
  | { bson: string }
  | { struct: [string, Tagged][] };

/** A row of either side. */
export type AnyRow = Pick<SourceRow, 'row' | 'faults'> & { softDeleted?: boolean };

/**
 * Two texts of JSON, from which `rowFrom` makes the same row again. `contents` is all that a comparison goes by, and
 * `rest` says where the row is.
 */
export function textsOf({ row, faults, softDeleted, ...rest }: AnyRow): { contents: string; rest: string } {
  const values = Array.from(row, ([name, value]) => [name, tagged(value)]);
  return {
    contents: JSON.stringify({ values, faults: faults && [...faults], softDeleted }),
    rest: JSON.stringify(rest),
  };
}

export function rowFrom(contents: string, rest = '{}'): AnyRow {
  const { values, faults, softDeleted } = JSON.parse(contents) as {
    values: [string, Tagged][];
    faults?: [string, string][];
    softDeleted?: boolean;
  };
  const row: Row = new Map(values.map(([name, value]) => [name, untagged(value)]));
  return { ...(JSON.parse(rest) as object), row, faults: faults && new Map(faults), softDeleted };
}

function tagged(value: Value): Tagged {
  if (value instanceof Native) return { bson: bsonCell(value) };
  if (typeof value === 'bigint') return { bigint: String(value) };
  if (value instanceof Decimal) return { decimal: value.text };
  if (Array.isArray(value)) return value.map(tagged);
  return isStruct(value) ? { struct: Object.entries(value).map(([name, inner]) => [name, tagged(inner)]) } : value;
}

function untagged(value: Tagged): Value {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(untagged);
  if ('bigint' in value) return BigInt(value.bigint);
  if ('bson' in value) return bsonValue(value.bson);
  if ('decimal' in value) return new Decimal(value.decimal);
  return Object.fromEntries(value.struct.map(([name, inner]) => [name, untagged(inner)]));
}
