import { setImmediate } from 'node:timers/promises';
import { oncePerObject } from '../support/once-per-object.ts';
import { listedIn, tablesIn, withKeys, type CatalogTable, type TableFacts } from './catalog-rows.ts';
import type { CatalogScope, Query } from './dialect.ts';
import { dialectOf } from './dialects.ts';
import { readsWholeSchema } from './grants.ts';

/** A table as a manifest names it. Without `schema`, `table` can be `schema.table`. */
export interface TableName {
  schema?: string | undefined;
  table: string;
}

export function fullName({ schema, table }: TableName): string {
  return schema === undefined ? table : `${schema}.${table}`;
}

export async function describeTables(engine: string, query: Query, scope: CatalogScope): Promise<CatalogTable[]> {
  const { catalog } = dialectOf(engine);
  // The columns are parsed once the second query has been sent, and while the database works on it.
  const parsed = query(catalog.columns(scope))
    .then((rows) => setImmediate(rows))
    .then(tablesIn);
  const [tables, keys] = await Promise.all([parsed, query(catalog.keys(scope))]);
  const described = withKeys(tables, keys);
  return scope.everything ? withGrantsOfRoles(engine, query, described) : described;
}

/** The catalog tells only the user's own grants, so where those do not cover a schema, the database is put to the test. */
async function withGrantsOfRoles(engine: string, query: Query, tables: CatalogTable[]): Promise<CatalogTable[]> {
  const doubtful = new Set(tables.flatMap(({ facts }) => (facts.isGrantedSingly ? [facts.schema] : [])));
  const whole = new Set<string>();
  for (const schema of doubtful) if (await readsWholeSchema(engine, query, schema)) whole.add(schema);
  return tables.map((table) =>
    whole.has(table.facts.schema) ? { ...table, facts: { ...table.facts, isGrantedSingly: undefined } } : table,
  );
}

/** Tells what each is called, and whether it is a view or a partition. Its columns and keys may be left out. */
export async function listTables(engine: string, query: Query, scope: CatalogScope): Promise<CatalogTable[]> {
  const { tables } = dialectOf(engine).catalog;
  return tables ? listedIn(await query(tables(scope))) : describeTables(engine, query, scope);
}

export function findTable(tables: readonly CatalogTable[], name: TableName): CatalogTable | undefined {
  const found = tablesByName(tables).get(fullName(name));
  const isAsked = ({ facts }: CatalogTable): boolean => facts.name === name.table && facts.schema === name.schema;
  // Where names have dots, two tables can have one full name.
  return name.schema === undefined || !found || isAsked(found) ? found : (tables.find(isAsked) ?? found);
}

export function everythingIn(schemas: CatalogScope['schemas']): CatalogScope {
  return { schemas, names: [], everything: true };
}

/** Each way to read a name as `schema.table`. */
export function splitsOf(name: string): { schema: string; table: string }[] {
  return Array.from(name.matchAll(/\./g), ({ index }) => ({
    schema: name.slice(0, index),
    table: name.slice(index + 1),
  }));
}

/** A name with a dot is a table's own, or that of a schema and a table in it. */
export function scopeOf(named: readonly string[], everything: boolean): CatalogScope {
  const parts = named.flatMap(splitsOf);
  return {
    schemas: [...new Set(parts.map(({ schema }) => schema))],
    names: [...named, ...parts.map(({ table }) => table)],
    everything,
  };
}

/** Each under `schema.table`, and under its bare name too where that reaches it. */
export const tablesByName = oncePerObject(
  (tables: readonly CatalogTable[]): ReadonlyMap<string, CatalogTable> =>
    new Map([
      ...tables.map((table) => [`${table.facts.schema}.${table.facts.name}`, table] as const),
      ...tables.filter(({ facts }) => facts.isInDefaultSchema).map((table) => [table.facts.name, table] as const),
    ]),
);

/** Whether a manifest's `table` or `schema.table` means this one. */
export function isNamed({ schema, name, isInDefaultSchema }: TableFacts, given: string): boolean {
  return given === `${schema}.${name}` || (isInDefaultSchema && given === name);
}

/** Whether a catalog lists the table under this name, given the names that were asked for. `schema.*` asks for all of one. */
export function isAskedFor(name: string, { schema }: TableFacts, named: ReadonlySet<string>): boolean {
  return named.has(name) || (named.has(`${schema}.*`) && name.startsWith(`${schema}.`));
}
