import { meadowColumns, type Column } from '../mesh/objects/columns.ts';
import { indexName } from '../mesh/objects/table-index.ts';
import type { FieldType } from '../rows/convert.ts';
import type { NamedField } from './sync-naming.ts';

const FLOAT_DIGITS = 15;
const LONGEST_MOMENT = 32;
const USUAL_LENGTH = 255;

export type TypedField = NamedField & { type: FieldType };

export interface NewTable {
  columns: Column[];
  indexes: { name: string; on: string[]; unique: boolean }[];
}

/** The table that `target.create` makes. Its columns take nulls: `allowNull` is the worker's to enforce. */
export function tableFor(table: string, fields: readonly TypedField[], engine: string): NewTable {
  const standard = meadowColumns(table);
  const own = fields.filter(({ target }) => !standard.some(({ name }) => name === target));
  return {
    columns: [...standard, ...own.map((field) => ({ name: field.target, ...storage(field, engine) }))],
    indexes: own
      .filter(({ indexed }) => indexed)
      .map(({ target }) => ({ name: indexName(table, [target], false), on: [target], unique: false })),
  };
}

/** Text wherever the type that the mesh would make loses part of a value. */
function storage(field: TypedField, engine: string): Pick<Column, 'type' | 'size'> {
  const { type, length, indexed, precision, scale } = field;
  switch (type) {
    case 'string':
    case 'text':
      if (indexed) return { type: 'string', size: length ?? USUAL_LENGTH };
      // On MySQL a string is a CHAR, which drops the spaces at its end.
      return length && engine !== 'MySQL' ? { type: 'string', size: length } : { type: 'text' };
    case 'bigint':
      return { type: engine === 'SQLite' ? 'text' : type };
    case 'decimal':
      if (engine === 'SQLite' && Number(precision) > FLOAT_DIGITS) return { type: 'text' };
      return { type, size: `${precision ?? 38},${scale ?? (precision ? 0 : 10)}` };
    case 'datetime':
      // Their DATETIME keeps no microseconds.
      return engine === 'MySQL' || engine === 'MSSQL' ? { type: 'string', size: LONGEST_MOMENT } : { type };
    case 'date':
      return { type: 'datetime' };
    case 'time':
      return { type: 'string', size: LONGEST_MOMENT };
    default:
      return { type };
  }
}
