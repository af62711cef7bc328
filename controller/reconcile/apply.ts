import type { MeshClient } from '../mesh/client.ts';
import { labelOf } from '../mesh/objects/object.ts';
import { groupBy } from '../support/collections.ts';
import { messageOf } from '../support/redact.ts';
import type { Change } from './change.ts';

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

  for (const level of groupBy(changes, ({ action, object, stops }) =>
    [stops, action === 'delete', object.type.name].join(),
  ).values()) {
    const ready = level.filter((change) => {
      const reason = change.needs.map((id) => failures.get(id)).find(Boolean);
      if (reason) settle({ change, outcome: 'skipped', reason });
      return !reason;
    });
    const started = start(mesh, ready);
    await Promise.all(
      ready.map(async (change, index) => {
        try {
          await started[index];
          settle({ change, outcome: 'done' });
        } catch (error) {
          settle({ change, outcome: 'failed', reason: messageOf(error), error });
        }
      }),
    );
  }
  return results;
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
