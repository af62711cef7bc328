import { indexName } from '../../mesh/objects/table-index.ts';
import type { TargetShape } from '../../mesh/open-table.ts';
import { liveColumn, meadowColumns, type Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import type { ColumnDesign } from '../../sql/native-types.ts';
import { equalities, type Condition } from '../../sql/where.ts';
import { uniqueBy } from '../../support/collections.ts';
import type { NewColumn, TypedField } from '../target.ts';

export const FLOAT_DIGITS = 15;
const USUAL_LENGTH = 255;
export const LONGEST_MOMENT = 32;

export interface NewTable {
  columns: Column[];
  indexes: { name: string; on: string[]; unique: boolean }[];
  /** Columns that the table has, as they are to be. */
  widened?: Column[];
}

/** The table that `target.create` makes. Its columns take nulls: `allowNull` is the worker's to enforce. */
export function tableFor(table: string, fields: readonly NewColumn[], where: readonly Condition[] = []): NewTable {
  const own = fields.map(({ field, storage }) => ({ name: field.target, ...storage }));
  const fixed = equalities(where).map(({ column, value }) => ({ name: column, ...storageForValue(value) }));
  return {
    columns: uniqueBy([...meadowColumns(table), ...own, ...fixed], ({ name }) => name),
    indexes: fields
      .filter(({ field }) => field.indexed)
      .map(({ field: { target } }) => ({ name: indexName(table, [target], false), on: [target], unique: false })),
  };
}

/** Those of a new table's columns that the target lacks. One that exists gets none of Meadow's own. */
export function columnsToAdd({ existing }: TargetShape, { columns }: NewTable): Column[] {
  return columns.filter(({ name, role }) => !existing || !(role ?? existing.columns.some((one) => one.name === name)));
}

/** A column as the database will describe it once a databeacon has made it. */
export function asCreated(wanted: Column, engine: string): Column {
  const made = dialectOf(engine).writing.created?.({
    ...wanted,
    size: wanted.type === 'bigint' ? '19,0' : wanted.size,
  });
  if (!made) return wanted;
  const { name, primaryKey, size } = wanted;
  return liveColumn({
    ...made,
    name,
    native: String(made.native),
    length: Number(size),
    primaryKey,
    autoIncrement: primaryKey,
  });
}

export function storageForValue(value: Condition['value']): ColumnDesign {
  if (typeof value === 'boolean') return { type: 'boolean' };
  return Number.isInteger(value) && Math.abs(Number(value)) < 2 ** 31
    ? { type: 'integer' }
    : { type: 'string', size: USUAL_LENGTH };
}

/** Text wherever the type that the mesh would make loses part of a value. */
export function storageFor(field: TypedField, engine: string): ColumnDesign {
  const { type, length, indexed, precision, scale } = field;
  const { numbersAreFloats, padsStrings, dropsMicroseconds } = dialectOf(engine).writing;
  switch (type) {
    case 'string':
    case 'text':
      if (indexed) return { type: 'string', size: length ?? USUAL_LENGTH };
      return length && !padsStrings ? { type: 'string', size: length } : { type: 'text' };
    case 'bigint':
      return { type: numbersAreFloats ? 'text' : type };
    case 'decimal':
      if (numbersAreFloats && Number(precision) > FLOAT_DIGITS) return { type: 'text' };
      return { type, size: `${precision ?? 38},${scale ?? (precision ? 0 : 10)}` };
    case 'datetime':
      return dropsMicroseconds ? { type: 'string', size: LONGEST_MOMENT } : { type };
    case 'date':
      return { type: 'datetime' };
    case 'time':
      return { type: 'string', size: LONGEST_MOMENT };
    default:
      return { type };
  }
}
