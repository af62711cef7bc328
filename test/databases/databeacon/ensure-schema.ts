import { z } from 'zod';
import type { Driver } from './drivers.ts';
import { columnsOf } from './introspect.ts';

const ColumnSpec = z.object({
  Column: z.string(),
  Type: z.string(),
  Size: z.coerce.string().default('Default'),
  Nullable: z.boolean().default(true),
});
type ColumnSpec = z.infer<typeof ColumnSpec>;

const IndexSpec = z.object({ Name: z.string(), Columns: z.array(z.string()), Unique: z.boolean().default(false) });
type IndexSpec = z.infer<typeof IndexSpec>;

export const SchemaSpec = z.object({
  Tables: z.array(
    z.object({ Scope: z.string(), Schema: z.array(ColumnSpec), Indexes: z.array(IndexSpec).default([]) }),
  ),
});

/** Only adds, a statement at a time, so a failure can leave a table half made. */
export async function ensureSchema(db: Driver, { Tables }: z.infer<typeof SchemaSpec>) {
  const report = { TablesCreated: [] as string[], ColumnsAdded: [] as string[] };
  for (const { Scope: table, Schema: columns, Indexes } of Tables) {
    const present = (await columnsOf(db, table)).map(({ Name }) => Name);
    if (present.length === 0) {
      await createTable(db, table, columns);
      report.TablesCreated.push(table);
    } else {
      for (const column of columns.filter(({ Column }) => !present.includes(Column))) {
        await addColumn(db, table, column);
        report.ColumnsAdded.push(`${table}.${column.Column}`);
      }
    }
    for (const index of [...columns.flatMap(impliedIndex), ...Indexes]) await ensureIndex(db, table, index);
  }
  return report;
}

/** The column's type, and the default that makes it refuse null in a new table. */
function storage({ isPostgres }: Driver, { Type, Size }: ColumnSpec): { type: string; zero?: string } {
  const either = (postgres: string, mysql: string) => (isPostgres ? postgres : mysql);
  const size = Size === 'Default' ? undefined : Size;
  const characters = either('varchar', 'char');
  if (Type === 'AutoIdentity') return { type: either('serial', 'int unsigned AUTO_INCREMENT') + ' PRIMARY KEY' };
  if (Type === 'AutoGUID') return { type: `${characters}(${size ?? 255})` };
  if (Type === 'ForeignKey') return { type: either('integer', 'int unsigned'), zero: '0' };
  if (/^(Integer|Deleted|(Create|Update|Delete)IDUser)$/.test(Type)) return { type: 'integer', zero: '0' };
  if (/^(Decimal|Float)$/.test(Type)) return { type: `decimal(${size ?? '10,2'})` };
  if (/^(DateTime|(Create|Update|Delete)Date)$/.test(Type)) return { type: either('timestamp', 'datetime') };
  if (Type === 'Boolean') return { type: either('boolean', 'tinyint'), zero: 'false' };
  return Type === 'String' && size ? { type: `${characters}(${size})`, zero: `''` } : { type: 'text' };
}

/** Here the type alone decides whether a column takes null. */
function createTable(db: Driver, table: string, columns: ColumnSpec[]) {
  const definitions = columns.map((column) => {
    const { type, zero } = storage(db, column);
    const plain = `${db.quoteOnPostgres(column.Column)} ${type}`;
    if (column.Type === 'AutoGUID') return `${plain} DEFAULT '0xDe'`;
    return zero ? `${plain} NOT NULL DEFAULT ${zero}` : plain;
  });
  const collation = db.isPostgres ? '' : 'CHARSET utf8mb4 COLLATE utf8mb4_unicode_ci';
  return db.query(`CREATE TABLE IF NOT EXISTS ${db.quoteOnPostgres(table)} (${definitions.join(', ')}) ${collation}`);
}

/** An added column has no default, takes null unless told otherwise, and is quoted on MySQL too. */
function addColumn(db: Driver, table: string, column: ColumnSpec) {
  const { type } = storage(db, column);
  const isGuid = column.Type === 'AutoGUID';
  const definition = `${isGuid ? type.replace('varchar', 'char') : type} ${isGuid || !column.Nullable ? 'NOT NULL' : ''}`;
  return db.query(`ALTER TABLE ${db.quote(table)} ADD COLUMN IF NOT EXISTS ${db.quote(column.Column)} ${definition}`);
}

function impliedIndex({ Column, Type }: ColumnSpec): IndexSpec[] {
  if (Type === 'AutoGUID') return [{ Name: `AK_M_${Column}`, Columns: [Column], Unique: true }];
  return Type === 'ForeignKey' ? [{ Name: `IX_M_${Column}`, Columns: [Column], Unique: false }] : [];
}

/** An index is known by its name alone, and is never redefined. */
async function ensureIndex(db: Driver, table: string, { Name, Columns, Unique }: IndexSpec) {
  const lookUp = db.isPostgres
    ? 'SELECT 1 FROM pg_indexes WHERE tablename = :table AND indexname = :Name'
    : `SELECT 1 FROM information_schema.statistics
       WHERE table_schema = DATABASE() AND table_name = :table AND index_name = :Name`;
  if ((await db.query(lookUp, { table, Name })).count > 0) return;
  const target = `${db.quoteOnPostgres(table)} (${Columns.map(db.quote).join(', ')})`;
  await db.query(`CREATE ${Unique ? 'UNIQUE' : ''} INDEX ${db.quoteOnPostgres(Name)} ON ${target}`);
}
