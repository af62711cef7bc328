import { digest } from '../../support/digest.ts';
import { perConnection, type OpenConnection } from '../databeacon.ts';
import type { Hub } from '../hub.ts';
import { tableKey } from '../names.ts';
import { meshObject, type MeshObject, type ObjectType } from './object.ts';
import { ensureTable, type TableSpec } from './table.ts';

export interface IndexSpec extends TableSpec {
  name: string;
  on: readonly string[];
  unique: boolean;
}

/** A name stands for one definition. */
export const tableIndex: ObjectType<IndexSpec> = {
  name: 'index',
  describe: ({ slug, table, on, unique }) => `${slug}.${table} (${on.join(', ')})${unique ? ' unique' : ''}`,
  fields: () => ({}),
  write: ({ hub }, writes) =>
    perConnection(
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
