import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { backoff } from '../support/backoff.ts';
import type { Api } from './api.ts';
import { collectionPath } from './names.ts';
import { isPresent, stored, type Stored } from './resources.ts';

const WATCH_SECONDS = 300;
/** A watch that ends sooner counts as a failure, so that a server that hangs up at once is not hammered. */
const HEALTHY_MS = 10_000;

const change = z.object({ type: z.enum(['ADDED', 'MODIFIED', 'DELETED']), object: stored });

export interface Watcher {
  /** A watch has opened. What happened while there was none has gone unreported. */
  opened(): void;
  saw(resource: Stored, present: boolean): void;
}

/**
 * Watches one kind until `signal` aborts. Each watch starts from the present state and names no resourceVersion, so
 * there is none to expire: after any end, 410 Gone included, the next one simply starts.
 */
export async function watchKind(api: Api, kind: string, watcher: Watcher, signal: AbortSignal): Promise<void> {
  const path = `${collectionPath(api.namespace, kind)}?watch=true&timeoutSeconds=${WATCH_SECONDS}`;
  const call = { method: 'GET', path, signal, timeoutMs: (WATCH_SECONDS + 30) * 1000 } as const;

  async function follow(): Promise<void> {
    for await (const event of api.stream(call, () => watcher.opened())) {
      const { type, object } = change.parse(event);
      watcher.saw(object, type !== 'DELETED' && isPresent(object));
    }
  }

  for (let failures = 0; !signal.aborted;) {
    const started = performance.now();
    // Reads go on at every interval, and it is they that report an API server that cannot be reached.
    await follow().catch(() => undefined);
    failures = performance.now() - started < HEALTHY_MS ? failures + 1 : 0;
    await sleep(backoff(failures, 250, 30_000), undefined, { signal }).catch(() => undefined);
  }
}
