import { z } from 'zod';
import { quote, type Sqlite } from '../sqlite.ts';
import type { Row } from '../values.ts';
import { columnsOf } from './introspect.ts';

const ColumnSpec = z.object({
  Column: z.string(),
  Type: z.string(),
  Size: z.unknown().optional(),
  Nullable: z.boolean().optional(),
});
type ColumnSpec = z.infer<typeof ColumnSpec>;

const IndexSpec = z.object({ Name: z.string(), Columns: z.array(z.string()), Unique: z.boolean().default(false) });
type IndexSpec = z.infer<typeof IndexSpec>;

const TableSpec = z.object({
  Scope: z.string().optional(),
  Schema: z.array(ColumnSpec).optional(),
  Indexes: z.array(IndexSpec).default([]),
});

export const SchemaSpec = z.object({ Tables: z.array(TableSpec) });

/** Only adds. The report lists every index of an existing table as created, whether it was or not. */
export function ensureSchema(db: Sqlite, { Tables }: z.infer<typeof SchemaSpec>): Row {
  const report: Record<'TablesCreated' | 'ColumnsAdded' | 'IndicesCreated', string[]> = {
    TablesCreated: [],
    ColumnsAdded: [],
    IndicesCreated: [],
  };
  for (const { Scope: table, Schema: columns, Indexes: indexes } of Tables) {
    if (!table || !columns) continue;
    const present = columnsOf(db, table).map(({ Name }) => Name.toLowerCase());
    if (present.length === 0) {
      db.run(`CREATE TABLE ${quote(table)} (${columns.map(definition).join(', ')})`);
      report.TablesCreated.push(table);
    } else {
      for (const column of columns.filter(({ Column }) => !present.includes(Column.toLowerCase()))) {
        db.run(`ALTER TABLE ${quote(table)} ADD COLUMN ${addedDefinition(column)}`);
        report.ColumnsAdded.push(`${table}.${column.Column}`);
      }
      report.IndicesCreated.push(...indexes.map(({ Name }) => Name));
    }
    for (const { Name, Columns, Unique } of [...columns.flatMap(impliedIndex), ...indexes]) {
      const target = `${quote(table)} (${Columns.map(quote).join(', ')})`;
      db.run(`CREATE ${Unique ? 'UNIQUE ' : ''}INDEX IF NOT EXISTS ${quote(Name)} ON ${target}`);
    }
  }
  return report;
}

const impliedIndex = ({ Column, Type }: ColumnSpec): IndexSpec[] =>
  Type === 'AutoGUID' ? [{ Name: `AK_M_${Column}`, Columns: [Column], Unique: true }] : [];

function storage({ Type }: ColumnSpec): string {
  if (/^(AutoIdentity|Integer|Boolean|Deleted|ForeignKey|(Create|Update|Delete)IDUser)$/.test(Type)) return 'INTEGER';
  return Type === 'Decimal' || Type === 'Float' ? 'REAL' : 'TEXT';
}

/** In a new table the type alone decides nullability: integers and sized strings refuse null. */
function definition(column: ColumnSpec): string {
  const plain = `${quote(column.Column)} ${storage(column)}`;
  if (column.Type === 'AutoIdentity') return `${plain} PRIMARY KEY AUTOINCREMENT`;
  if (column.Type === 'AutoGUID') return `${plain} DEFAULT '00000000-0000-0000-0000-000000000000'`;
  if (column.Type === 'String' && (column.Size ?? 'Default') !== 'Default') return `${plain} NOT NULL DEFAULT ''`;
  return storage(column) === 'INTEGER' ? `${plain} NOT NULL DEFAULT 0` : plain;
}

function addedDefinition(column: ColumnSpec): string {
  const required = column.Nullable === false || column.Type === 'AutoGUID';
  return `${quote(column.Column)} ${storage(column)}${required ? ' NOT NULL' : ''}`;
}
