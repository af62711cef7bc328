import type { MeshClient } from '../mesh/client.ts';
import { operationRow } from '../mesh/objects/config-row.ts';
import { graph } from '../mesh/objects/graph.ts';
import { labelOf, type ObjectType } from '../mesh/objects/object.ts';
import { schedule } from '../mesh/objects/schedule.ts';
import { chunks, groupBy } from '../support/collections.ts';
import { messageOf } from '../support/redact.ts';
import type { Change } from './change.ts';

const GRAPHS_AT_A_TIME = 50;

export type Result =
  | { change: Change; outcome: 'done' }
  | { change: Change; outcome: 'failed'; reason: string; error: unknown }
  | { change: Change; outcome: 'skipped'; reason: string };

/** Makes the changes, all of one type together. Never rejects: a failure stops only what needs the failed object. */
export async function applyChanges(
  mesh: MeshClient,
  changes: readonly Change[],
  onResult?: (result: Result) => void,
): Promise<Result[]> {
  const results: Result[] = [];
  /** By object id. */
  const failures = new Map<string, string>();
  const settle = (result: Result): void => {
    const { object } = result.change;
    if (result.outcome === 'failed') failures.set(object.id, `${labelOf(object)}: ${result.reason}`);
    if (result.outcome === 'skipped') failures.set(object.id, result.reason);
    results.push(result);
    onResult?.(result);
  };

  async function make(batch: readonly Change[]): Promise<void> {
    const ready = batch.filter((change) => {
      const reason = change.needs.map((id) => failures.get(id)).find(Boolean);
      if (reason) settle({ change, outcome: 'skipped', reason });
      return !reason;
    });
    const started = start(mesh, ready);
    await Promise.all(
      ready.map((change, index) =>
        Promise.resolve(started[index]).then(
          () => settle({ change, outcome: 'done' }),
          (error: unknown) => settle({ change, outcome: 'failed', reason: messageOf(error), error }),
        ),
      ),
    );
  }

  const left = new Set(changes);
  const take = (batch: readonly Change[]): Change[] => batch.filter((change) => left.delete(change));

  /**
   * The hub rewrites all its graphs for each graph, and twice for each schedule. So schedules are written while there are
   * still few graphs, and a beacon writes config rows meanwhile. But no schedule starts while an old graph can still run.
   */
  async function makeGraphs(graphs: readonly Change[]): Promise<void> {
    const unwritten = new Map(graphs.map(({ object, action }) => [object.id, action]));
    const takeReady = (type: ObjectType): Change[] =>
      take([...left].filter((change) => writes(change, type) && !change.needs.some((id) => unwritten.has(id))));
    const rows: Promise<void>[] = [];
    for (const some of chunks(graphs, GRAPHS_AT_A_TIME)) {
      await make(some);
      for (const { object } of some) unwritten.delete(object.id);
      rows.push(make(takeReady(operationRow)));
      const rest = [...unwritten.values()];
      if (rest.length && rest.every((action) => action === 'create')) await make(takeReady(schedule));
    }
    await Promise.all(rows);
  }

  const levels = groupBy(changes, ({ action, object, stops }) => [stops, action === 'delete', object.type.name].join());
  for (const level of levels.values()) await (writes(level[0], graph) ? makeGraphs : make)(take(level));
  return results;
}

function writes({ action, object, stops }: Change, type: ObjectType): boolean {
  return object.type === type && action !== 'delete' && !stops;
}

function start(mesh: MeshClient, changes: readonly Change[]): Promise<unknown>[] {
  if (!changes[0]) return [];
  const {
    action,
    object: { type },
  } = changes[0];
  if (action !== 'delete')
    return type.write(
      mesh,
      changes.map(({ object, live }) => ({ desired: object.spec, live: live?.spec })),
    );
  if (!type.remove) throw new Error(`a ${type.name} is never removed`);
  return type.remove(
    mesh,
    changes.map(({ object }) => object.spec),
  );
}
