import { openTarget } from '../../mesh/open-table.ts';
import { awaitWorkInHand } from '../../mesh/work-in-hand.ts';
import { failIfAny } from '../../support/diagnostic.ts';
import type { Connector, ConnectorRun } from '../connector.ts';
import type { TypedTarget } from '../target.ts';
import { additionsFor, databeaconDesign, nameDiagnostics } from './design.ts';
import { openRelation } from './source.ts';
import type { SqlSourceSpec, TableTargetSpec } from '../table-specs.ts';
import { tableTarget } from './target.ts';

/** Tables, views and queries, reached through the hub on a databeacon's connection. */
export const databeacon: Connector<SqlSourceSpec, TableTargetSpec> = {
  openSource: openRelation,
  describeTarget: describeTable,
};

async function describeTable(run: ConnectorRun, spec: TableTargetSpec): Promise<TypedTarget> {
  failIfAny(nameDiagnostics(spec));
  const { hub, mayHaveWritesInFlight, signal } = run.context;
  const connection = await run.connection(spec.connection);
  if (mayHaveWritesInFlight && !run.options.show) await awaitWorkInHand(hub, connection.beacon, signal);
  const { table, shape } = await openTarget(hub, connection, spec.table);
  if (!table && !spec.create)
    throw new Error(`there is no table "${spec.table}" in ${connection.slug}. Set target.create to make it`);
  const design = databeaconDesign(shape, spec);
  return {
    hasTypes: true,
    design,
    open(fields, added) {
      const additions = additionsFor(shape, spec, added);
      return tableTarget(run, spec, { shape, table, fields, columns: design.columnsWith(added), additions });
    },
  };
}
