import { openTarget } from '../../mesh/open-table.ts';
import { awaitWorkInHand } from '../../mesh/work-in-hand.ts';
import type { Column } from '../../sql/columns.ts';
import type { Connector, ConnectorRun } from '../connector.ts';
import type { NewColumn, TypedTarget } from '../target.ts';
import { asCreated, columnsToAdd, tableFor, type NewTable } from './new-table.ts';
import { openRelation } from './source.ts';
import type { QuerySourceSpec, TableSourceSpec, TableTargetSpec } from './spec.ts';
import { tableTarget } from './target.ts';

/** Tables, views and queries, reached through the hub on a databeacon's connection. */
export const databeacon: Connector<TableSourceSpec | QuerySourceSpec, TableTargetSpec> = {
  openSource: openRelation,
  describeTarget: describeTable,
};

async function describeTable(run: ConnectorRun, spec: TableTargetSpec): Promise<TypedTarget> {
  const { hub, mayHaveWritesInFlight, signal } = run.context;
  const connection = await run.connection(spec.connection);
  if (mayHaveWritesInFlight && !run.options.show) await awaitWorkInHand(hub, connection.beacon, signal);
  const { table, shape } = await openTarget(hub, connection, spec.table);
  if (!table && !spec.create)
    throw new Error(`there is no table "${spec.table}" in ${connection.slug}. Set target.create to make it`);
  const existing = table?.columns ?? [];

  function additionsFor(added: readonly NewColumn[]): NewTable {
    const wanted = tableFor(spec.table, added, spec.where);
    return { ...wanted, columns: spec.create ? columnsToAdd(shape, wanted) : [] };
  }

  function columnsWith(added: readonly NewColumn[]): Column[] {
    return [...existing, ...additionsFor(added).columns.map((column) => asCreated(column, shape.engine))];
  }

  return {
    hasTypes: true,
    shape,
    lacks: ({ target }) => spec.create === true && !existing.some(({ name }) => name === target),
    columnsWith,
    open: (fields, added) =>
      tableTarget(run, spec, { shape, table, fields, columns: columnsWith(added), additions: additionsFor(added) }),
  };
}
