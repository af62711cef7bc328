import { z } from 'zod';
import { groupBy } from '../support/collections.ts';
import { liveColumn, type Column } from './columns.ts';

export interface Index {
  name: string;
  columns: string[];
  unique: boolean;
  primary: boolean;
}

/** A foreign key from a table to itself. */
export interface SelfReference {
  columns: string[];
  referenced: string[];
}

/** What the database's catalog says of a table or a view, beyond its columns. */
export interface TableFacts {
  schema: string;
  /** Without the schema. */
  name: string;
  /** Whether its bare name reaches it. */
  isInDefaultSchema: boolean;
  isView: boolean;
  /** Those that are on plain columns and cover every row. */
  indexes: Index[];
  selfReferences: SelfReference[];
  /** The columns that a foreign key of any table points at. */
  referenced: string[];
  /** The columns of its own foreign keys. */
  referring: string[];
  /** As `schema.table`, the tables that those point at, if any. */
  parents?: string[] | undefined;
  /** Whether a write deletes the row that has its unique value, where it would be refused. */
  replacesOnConflict: boolean;
  /** Whether what is written to it stays when the transaction is rolled back, as in MyISAM. */
  cannotRollBack: boolean;
  /** Whether its rows are in another database, beyond the reach of a snapshot. */
  isForeign?: boolean | undefined;
  /** Whether it has a trigger or a rule, in a database where that can write to the table's other rows. */
  hasTriggers?: boolean | undefined;
  /** Whether the user may not read its whole schema, so that the catalog may hide tables beside it. Sure only of a whole catalog. */
  isGrantedSingly?: boolean | undefined;
  /** As `schema.table`, the table that it is a partition of, or inherits from. A SELECT of that gives its rows too. */
  partOf?: string | undefined;
  isPartition?: boolean | undefined;
}

export interface CatalogTable {
  columns: readonly Column[];
  facts: TableFacts;
}

const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);
const flag = z
  .unknown()
  .optional()
  .transform((value) => Boolean(Number(value)));
const text = z.coerce.string();

/** Where a database says nothing of one of these, it is empty. */
export const serverRow = z.object({
  /** Tells one database from any other that the connection could be pointed at. */
  database: z.string().catch(''),
  release: z.string().catch(''),
  sqlMode: z.string().catch(''),
});
export type Server = z.infer<typeof serverRow>;

/** For a connection that is not open yet. */
export const UNKNOWN_SERVER: Server = serverRow.parse({});

/** A row for each table. Only a partition has `partOf`. */
const tableRow = z.object({ schema: text, name: text, isInDefaultSchema: flag, isView: flag, partOf: optional(text) });

/** A row for each column, in their order. */
const columnRow = z.object({
  schema: text,
  table: text,
  isInDefaultSchema: flag,
  isView: flag,
  name: text,
  native: text,
  declared: optional(text),
  length: optional(z.coerce.number()),
  bytes: optional(z.coerce.number()),
  fraction: optional(z.coerce.number()),
  collation: optional(text),
  hasLooseCollation: flag.transform((is) => is || undefined),
  zone: optional(text),
  decimalMark: optional(text),
  nullable: flag,
  primaryKey: flag,
  autoIncrement: flag,
  computed: flag,
  computedBy: optional(text),
  changesOnUpdate: flag,
  defaultSql: optional(text),
  nominal: optional(text),
});

/** A row for each column of an index, and of a foreign key from the table, to it, or both. The last kinds only mark a table. */
const keyRow = z.object({
  schema: text,
  table: text,
  kind: z.enum([
    'primary',
    'unique',
    'index',
    'self',
    'referenced',
    'referring',
    'replacing',
    'lasting',
    'foreign',
    'triggered',
    'granted',
    'partition',
    'heir',
  ]),
  /** Of the index or key; for `referring`, `partition` and `heir`, of the other table. */
  name: optional(text),
  position: z.coerce.number(),
  column: optional(text),
  referenced: optional(text),
});
type KeyRow = z.infer<typeof keyRow>;

type Place = Pick<TableFacts, 'schema' | 'name' | 'isInDefaultSchema' | 'isView'>;

interface TableWithoutKeys {
  columns: readonly Column[];
  place: Place;
}

const tableOf = ({ schema, table }: { schema: string; table: string }): string => JSON.stringify([schema, table]);

/** Parses the reply to a dialect's `columns`. */
export function tablesIn(columnRows: readonly unknown[]): TableWithoutKeys[] {
  return [...groupBy(z.array(columnRow).parse(columnRows), tableOf).values()].map((rows) => {
    const { schema, table: name, isInDefaultSchema, isView } = rows[0];
    return { columns: rows.map(columnIn), place: { schema, name, isInDefaultSchema, isView } };
  });
}

/** Parses the reply to a dialect's `tables`. They have no columns and no keys. */
export function listedIn(rows: readonly unknown[]): CatalogTable[] {
  return z
    .array(tableRow)
    .parse(rows)
    .map((row) => ({ columns: [], facts: { ...keysIn([]), ...row, isPartition: row.partOf !== undefined } }));
}

/** Adds the reply to a dialect's `keys`. */
export function withKeys(tables: readonly TableWithoutKeys[], keyRows: readonly unknown[]): CatalogTable[] {
  const sorted = z
    .array(keyRow)
    .parse(keyRows)
    .sort((a, b) => a.position - b.position);
  const keys = groupBy(sorted, tableOf);
  return tables.map(({ columns, place }) => ({
    columns,
    facts: { ...place, ...keysIn(keys.get(tableOf({ schema: place.schema, table: place.name })) ?? []) },
  }));
}

function columnIn(row: z.infer<typeof columnRow>): Column {
  const { schema, table, isInDefaultSchema, isView, defaultSql, ...column } = row;
  return liveColumn({ ...column, defaultSql: defaultSql === 'NULL' ? undefined : defaultSql });
}

function keysIn(rows: readonly KeyRow[]): Omit<TableFacts, keyof Place> {
  const keys = [...groupBy(rows, ({ kind, name }) => `${kind} ${String(name)}`).values()]
    .filter((members) => members.every(({ column }) => column !== undefined))
    .map((members) => ({
      kind: members[0].kind,
      name: members[0].name ?? '',
      columns: members.map(({ column }) => String(column)),
      referenced: members.map(({ referenced }) => String(referenced)),
    }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const parents = keys.filter(({ kind }) => kind === 'referring').map(({ name }) => name);
  return {
    indexes: keys
      .filter(({ kind }) => kind === 'primary' || kind === 'unique' || kind === 'index')
      .map(({ kind, name, columns }) => ({ name, columns, unique: kind !== 'index', primary: kind === 'primary' })),
    selfReferences: keys
      .filter(({ kind }) => kind === 'self')
      .map(({ columns, referenced }) => ({ columns, referenced })),
    referenced: [...new Set(rows.flatMap(({ referenced }) => referenced ?? []))],
    referring: [
      ...new Set(keys.flatMap(({ kind, columns }) => (kind === 'referring' || kind === 'self' ? columns : []))),
    ],
    parents: parents.length ? parents : undefined,
    replacesOnConflict: rows.some(({ kind }) => kind === 'replacing'),
    cannotRollBack: rows.some(({ kind }) => kind === 'lasting' || kind === 'foreign'),
    isForeign: rows.some(({ kind }) => kind === 'foreign') || undefined,
    hasTriggers: rows.some(({ kind }) => kind === 'triggered') || undefined,
    isGrantedSingly: rows.some(({ kind }) => kind === 'granted') || undefined,
    partOf: rows.find(({ kind }) => kind === 'partition' || kind === 'heir')?.name,
    isPartition: rows.some(({ kind }) => kind === 'partition') || undefined,
  };
}
