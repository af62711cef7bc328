import type { Driver } from './drivers.ts';

export interface Column {
  Name: string;
  NativeType: string;
  MaxLength: unknown;
  Nullable: boolean;
  IsPrimaryKey: boolean;
  IsAutoIncrement: boolean;
  DefaultValue: unknown;
  MeadowType: string;
}

const AUDIT_TYPES = new Map([
  ['CreateDate', 'CreateDate'],
  ['CreatingIDUser', 'CreateIDUser'],
  ['UpdateDate', 'UpdateDate'],
  ['UpdatingIDUser', 'UpdateIDUser'],
  ['Deleted', 'Deleted'],
  ['DeleteDate', 'DeleteDate'],
  ['DeletingIDUser', 'DeleteIDUser'],
]);

const FACTS = `column_name AS name, data_type AS type, character_maximum_length AS length, is_nullable AS nullable,
  column_default AS fallback`;

// Keys are matched by name in every schema, so a table of the same name lends its key and repeats columns. A role that
// can only SELECT sees no constraints at all.
const POSTGRES_COLUMNS = `
  WITH keyed AS (
    SELECT used.column_name, true AS is_key
    FROM information_schema.table_constraints AS declared
    JOIN information_schema.key_column_usage AS used USING (constraint_name)
    WHERE declared.constraint_type = 'PRIMARY KEY' AND declared.table_name = :table)
  SELECT ${FACTS}, is_key, identity_generation IS NOT NULL OR column_default LIKE '%nextval%' AS is_counter
  FROM information_schema.columns LEFT JOIN keyed USING (column_name)
  WHERE table_schema = 'public' AND table_name = :table ORDER BY ordinal_position`;

const MYSQL_COLUMNS = `
  SELECT ${FACTS}, column_key = 'PRI' AS is_key, extra LIKE '%auto_increment%' AS is_counter
  FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = :table ORDER BY ordinal_position`;

export async function tableNames(db: Driver) {
  const { rows } = await db.query(`SELECT table_name AS name FROM information_schema.tables
    WHERE table_type = 'BASE TABLE' AND table_schema = ${db.isPostgres ? `'public'` : 'DATABASE()'} ORDER BY 1`);
  return rows.map(({ name }) => String(name));
}

/** Empty when there is no such table. */
export async function columnsOf(db: Driver, table: string): Promise<Column[]> {
  const { rows } = await db.query(db.isPostgres ? POSTGRES_COLUMNS : MYSQL_COLUMNS, { table });
  return rows.map(({ name, type, length, nullable, fallback, is_key, is_counter }) => ({
    Name: String(name),
    NativeType: String(type),
    MaxLength: length,
    Nullable: nullable === 'YES',
    IsPrimaryKey: Boolean(is_key),
    IsAutoIncrement: Boolean(is_counter),
    DefaultValue: fallback,
    MeadowType: is_key && is_counter ? 'AutoIdentity' : meadowType(table, String(name), String(type)),
  }));
}

/** By a part of the type's name, so `point` and `interval` are numbers. */
function meadowType(table: string, column: string, type: string) {
  const byName = column === `GUID${table}` ? 'AutoGUID' : AUDIT_TYPES.get(column);
  if (byName) return byName;
  if (/int|decimal|numeric|float|double|real|^money$/i.test(type)) return 'Numeric';
  if (/^(boolean|bit)$/i.test(type)) return 'Boolean';
  return /date|time|^year$/i.test(type) ? 'DateTime' : 'String';
}
