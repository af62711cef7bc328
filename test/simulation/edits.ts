import type { Row } from '../contract/mesh.ts';
import type { TestMesh } from '../support/mesh.ts';
import type { Shop } from '../support/shop.ts';
import type { Edit } from './story.ts';

/** Changes one of the Project's objects, as a person might. */
export async function editByHand(mesh: TestMesh, shop: Shop, { what, pick }: Edit) {
  const one = <T>(list: readonly T[]) => list[pick % list.length];
  const name = one(await shop.graphs());
  const graph = `meshops.${shop.name}.${name ?? 'operation.gone'}`;
  const GUID = String(one(await shop.scheduleEntries())?.GUID);
  const row: Row | undefined = one(await shop.configRows());
  const id = row?.IDOperationConfig as number | undefined;

  const edits: Record<Edit['what'], () => unknown> = {
    'empty a graph': () =>
      name && mesh.call('POST', '/Operation', { Hash: graph, Graph: { Nodes: [], Connections: [] } }),
    'delete a graph': () => mesh.call('DELETE', `/Operation/${graph}`),
    'delete the ledger': () => mesh.call('DELETE', `/Operation/meshops.${shop.name}.ledger`),
    'stop a schedule': () => mesh.call('GET', `/Schedule/Stop/${GUID}`),
    'delete a schedule': () => mesh.call('DELETE', `/Schedule/${GUID}`),
    'add a schedule': () =>
      mesh.call('POST', '/Schedule/Operation', { Hash: graph, ScheduleType: 'cron', Parameters: '0 2 1 1 *' }),
    'edit a row': () => id && mesh.configs('PUT', 'OperationConfig', { IDOperationConfig: id, Description: 'mine' }),
    'delete a row': () => id && mesh.configs('DELETE', `OperationConfig/${id}`),
  };
  await edits[what]();
}
