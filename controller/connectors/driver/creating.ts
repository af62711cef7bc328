import type { CatalogTable, TableFacts } from '../../sql/catalog-rows.ts';
import type { Column } from '../../sql/columns.ts';
import { fullName, type TableName } from '../../sql/describe.ts';
import { quote } from '../../sql/literals.ts';
import { tableSql } from '../../sql/relation.ts';
import type { NewTable } from '../databeacon/new-table.ts';
import { nativeTypesOf } from './design.ts';
import type { Session } from './session.ts';

export interface TableAddition {
  statements: string[];
  /** As it is after them. */
  table: CatalogTable;
}

/** Gives the table as it is then. */
export async function addToTable(
  session: Session,
  name: TableName,
  existing: CatalogTable | undefined,
  wanted: NewTable,
): Promise<CatalogTable> {
  const { statements, table } = await additionTo(session, name, existing, wanted);
  await session.execute(statements);
  return table;
}

/** What makes the table, or adds the columns to it; and then the indexes that it lacks. */
export async function additionTo(
  session: Session,
  name: TableName,
  existing: CatalogTable | undefined,
  { columns, indexes, widened = [] }: NewTable,
): Promise<TableAddition> {
  const { engine } = session.connection;
  const { alterColumn, autoIncrementKey, tableOptions = '' } = nativeTypesOf(engine);
  const listOf = (names: readonly string[]): string => names.map((one) => quote(engine, one)).join(', ');
  const definitionOf = (column: Column): string =>
    `${quote(engine, column.name)} ${column.autoIncrement ? autoIncrementKey : typeSql(column)}`;

  const facts = existing?.facts ?? (await factsOfNewTable(session, name, columns));
  const table = tableSql(engine, facts);
  const statements: string[] = [];
  for (const column of widened)
    statements.push(`ALTER TABLE ${table} ${String(alterColumn?.(quote(engine, column.name), column))}`);
  if (existing)
    for (const column of columns) statements.push(`ALTER TABLE ${table} ADD COLUMN ${definitionOf(column)}`);
  else {
    const key = columns.filter(({ primaryKey, autoIncrement }) => primaryKey && !autoIncrement).map((one) => one.name);
    const parts = [...columns.map(definitionOf), ...(key.length ? [`PRIMARY KEY (${listOf(key)})`] : [])];
    statements.push(`CREATE TABLE ${table} (${parts.join(', ')}) ${tableOptions}`);
  }

  const lacking = indexes.filter((index) => !facts.indexes.some((one) => one.name === index.name));
  for (const index of lacking) {
    const kind = index.unique ? 'UNIQUE INDEX' : 'INDEX';
    statements.push(`CREATE ${kind} ${quote(engine, index.name)} ON ${table} (${listOf(index.on)})`);
  }
  const made = lacking.map((index) => ({ name: index.name, columns: index.on, unique: index.unique, primary: false }));
  return {
    statements,
    table: {
      columns: [...(existing?.columns ?? []), ...columns],
      facts: { ...facts, indexes: [...facts.indexes, ...made] },
    },
  };
}

function typeSql({ nominal, declared, native, collation, nullable, role, type }: Column): string {
  const parts = [
    nominal ?? declared ?? native,
    collation && `COLLATE ${collation}`,
    nullable === false ? 'NOT NULL' : 'NULL',
    role && type === 'integer' && 'DEFAULT 0',
  ];
  return parts.filter(Boolean).join(' ');
}

/** Makes its schema, if need be. Where there are no schemas, a dot is part of the table's name. */
async function factsOfNewTable(session: Session, name: TableName, columns: readonly Column[]): Promise<TableFacts> {
  const { hasSchemas } = session.driver;
  const { schema } = name;
  if (hasSchemas && schema !== undefined) await session.ensureSchema(schema);
  const key = columns.filter(({ primaryKey }) => primaryKey).map((column) => column.name);
  return {
    schema: hasSchemas && schema !== undefined ? schema : await session.defaultSchema(),
    name: hasSchemas ? name.table : fullName(name),
    isInDefaultSchema: !hasSchemas || schema === undefined,
    isView: false,
    indexes: key.length ? [{ name: 'PRIMARY', columns: key, unique: true, primary: true }] : [],
    selfReferences: [],
    referenced: [],
    referring: [],
    replacesOnConflict: false,
    cannotRollBack: false,
  };
}
