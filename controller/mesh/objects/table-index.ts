import { digest } from '../../support/digest.ts';
import type { OpenConnection } from '../databeacon.ts';
import type { Hub } from '../hub.ts';
import { tableKey } from '../names.ts';
import { meshObject, type MeshObject, type ObjectType } from './object.ts';
import { ensureTable, perMaker, type TableSpec } from './table.ts';

export interface IndexSpec extends TableSpec {
  name: string;
  on: readonly string[];
  unique: boolean;
  redefinedAs?: string;
}

function definitionOf({ on, unique }: IndexSpec): string {
  return `(${on.join(', ')})${unique ? ' unique' : ''}`;
}

/** A name stands for one definition, so an index differs only where someone has made another under that name. */
export const tableIndex: ObjectType<IndexSpec> = {
  name: 'index',
  describe: (index) => `${index.slug}.${index.table} ${definitionOf(index)}`,
  fields: ({ redefinedAs }) => ({ redefinedAs }),
  narrow: (live, desired) =>
    definitionOf(live) === definitionOf(desired) ? desired : { ...live, redefinedAs: definitionOf(live) },
  obstacle: ({ live }) =>
    live && `${live.name} is on ${definitionOf(live)}: drop it in the database, and it will be made again`,
  write: ({ hub }, writes) =>
    perMaker(
      hub,
      writes.map(({ desired }) => desired),
      (connection, index) => ensureIndex(hub, connection, index),
    ),
};

export function ensureIndex(hub: Hub, connection: OpenConnection, index: IndexSpec): Promise<void> {
  return ensureTable(hub, connection, index, [{ Name: index.name, Columns: index.on, Unique: index.unique }]);
}

export function indexName(table: string, on: readonly string[], unique: boolean): string {
  return `${unique ? 'UX' : 'IX'}_${[table, ...on].join('_').slice(0, 50)}_${digest([table, on], 6)}`;
}

export function liveIndexes(table: TableSpec): MeshObject<IndexSpec>[] {
  return (table.facts?.indexes ?? []).map(({ name, columns, unique }) =>
    indexObject({ ...table, name, on: columns, unique }),
  );
}

export function indexObject(spec: IndexSpec): MeshObject<IndexSpec> {
  return meshObject(tableIndex, `${tableKey(spec)}/${spec.name}`, spec);
}
