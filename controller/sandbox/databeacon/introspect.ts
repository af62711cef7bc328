import { z } from 'zod';
import type { Sqlite } from '../sqlite.ts';
import { textOf } from '../values.ts';

export const Column = z.looseObject({ Name: z.string(), IsPrimaryKey: z.boolean(), MeadowType: z.string() });
export type Column = z.infer<typeof Column>;

/** Meadow's audit columns and their types. Introspection knows them by name alone. */
export const AUDIT_COLUMNS = new Map([
  ['CreateDate', 'CreateDate'],
  ['CreatingIDUser', 'CreateIDUser'],
  ['UpdateDate', 'UpdateDate'],
  ['UpdatingIDUser', 'UpdateIDUser'],
  ['Deleted', 'Deleted'],
  ['DeleteDate', 'DeleteDate'],
  ['DeletingIDUser', 'DeleteIDUser'],
]);

export const tableNames = (db: Sqlite): string[] =>
  db
    .select("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%' ORDER BY name")
    .map(({ name }) => textOf(name));

/** Empty when there is no such table. */
export function columnsOf(db: Sqlite, table: string): Column[] {
  return db.select('SELECT * FROM pragma_table_info(?)', [table]).map(({ name, type, notnull, pk, dflt_value }) => {
    const Name = textOf(name);
    const NativeType = textOf(type) || 'TEXT';
    const IsAutoIncrement = Boolean(pk) && /INTEGER/i.test(NativeType);
    return {
      Name,
      NativeType,
      MaxLength: null,
      Nullable: !notnull,
      IsPrimaryKey: Boolean(pk),
      IsAutoIncrement,
      DefaultValue: dflt_value,
      MeadowType: IsAutoIncrement ? 'AutoIdentity' : meadowType(table, Name, NativeType),
    };
  });
}

function meadowType(table: string, column: string, nativeType: string): string {
  const byName = column === `GUID${table}` ? 'AutoGUID' : AUDIT_COLUMNS.get(column);
  if (byName) return byName;
  if (/INT|DECIMAL|NUMERIC|NUMBER|FLOAT|DOUBLE|REAL/i.test(nativeType)) return 'Numeric';
  if (/^(BOOL|BOOLEAN|BIT)$/i.test(nativeType)) return 'Boolean';
  return /DATE|TIME/i.test(nativeType) ? 'DateTime' : 'String';
}
