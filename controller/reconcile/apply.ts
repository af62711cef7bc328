import type { MeshClient } from '../mesh/client.ts';
import { operationRow } from '../mesh/objects/config-row.ts';
import { graph } from '../mesh/objects/graph.ts';
import { labelOf, type ObjectType } from '../mesh/objects/object.ts';
import { chunks, groupBy } from '../support/collections.ts';
import { messageOf } from '../support/redact.ts';
import type { Change } from './change.ts';

const ROWS_BESIDE_GRAPHS = 100;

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

  /** By object id, for the changes that have been started. */
  const endings = new Map<string, Promise<void>>();

  async function make(batch: readonly Change[]): Promise<void> {
    const ready = batch.filter((change) => {
      const reason = change.needs.map((id) => failures.get(id)).find(Boolean);
      if (reason) settle({ change, outcome: 'skipped', reason });
      return !reason;
    });
    const started = start(mesh, ready);
    const ended = ready.map((change, index) => {
      const ending = Promise.resolve(started[index]).then(
        () => settle({ change, outcome: 'done' }),
        (error: unknown) => settle({ change, outcome: 'failed', reason: messageOf(error), error }),
      );
      endings.set(change.object.id, ending);
      return ending;
    });
    await Promise.all(ended);
  }

  async function makeAfterNeeds(batch: readonly Change[]): Promise<void> {
    await Promise.all(batch.flatMap(({ needs }) => needs.flatMap((id) => endings.get(id) ?? [])));
    await make(batch);
  }

  const levels = [
    ...groupBy(changes, ({ action, object, stops }) => [stops, action === 'delete', object.type.name].join()).values(),
  ];
  for (let level = levels.shift(); level; level = levels.shift()) {
    // The hub takes seconds over many graphs. Meanwhile a beacon can write the config rows of those that are done.
    const rows = writes(level, graph) && writes(levels[0], operationRow) ? levels.shift() : [];
    await Promise.all([make(level), ...chunks(rows ?? [], ROWS_BESIDE_GRAPHS).map(makeAfterNeeds)]);
  }
  return results;
}

function writes(level: readonly Change[] | undefined, type: ObjectType): boolean {
  const first = level?.[0];
  return first?.object.type === type && first.action !== 'delete';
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
