import { dashboardRow, operationRow } from './config-row.ts';
import { connection } from './connection.ts';
import { endpoint } from './endpoint.ts';
import { graph } from './graph.ts';
import type { ObjectType } from './object.ts';
import { savedMapping } from './saved-mapping.ts';
import { schedule } from './schedule.ts';
import { tableIndex } from './table-index.ts';
import { table } from './table.ts';

/** In the order in which they are written: each needs only those before it. They are removed in reverse. */
export const OBJECT_TYPES: readonly ObjectType[] = [
  connection,
  table,
  tableIndex,
  endpoint,
  graph,
  operationRow,
  dashboardRow,
  savedMapping,
  schedule,
];
