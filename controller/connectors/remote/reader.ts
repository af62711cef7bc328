import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { parseJson } from '../../mesh/http.ts';
import { callWorker, LONG_TIMEOUT_MS, presentWorker } from '../../mesh/worker-calls.ts';
import type { HeldResource, WorkerCall } from '../../mesh/worker-calls.ts';
import { catalogTableSchema } from '../../sql/catalog-schema.ts';
import type { Binds } from '../../sql/query.ts';
import { chunks } from '../../support/collections.ts';
import { withDeadline } from '../../support/deadline.ts';
import type { RunContext } from '../connector.ts';
import type { Reader, WantedColumn } from '../driver/reader.ts';
import type { DirectConnection } from '../driver/session.ts';
import { description, KEEP_ALIVE_MS, pageHeader, partName, relationName } from './protocol.ts';

const YIELDED_ROWS = 2000;

/** A snapshot that one of the Connection's workers holds. Its rows come through the hub, a page for each request. */
export async function remoteReader(
  context: RunContext,
  { name: connection, engine, workers }: DirectConnection,
  { resource, revision }: HeldResource,
  binds: Binds | undefined,
): Promise<Reader> {
  const worker = await presentWorker(context.hub, workers);
  const { hub, close: closeConnections } = context.hub.withOwnConnections();
  const session = randomUUID();
  const ending = new AbortController();
  const stop = (): void => ending.abort(context.signal.reason);
  context.signal.addEventListener('abort', stop);
  let opened = 0;
  let reads = 0;

  // It also tells when the other worker is gone, which a request that waits for a slow query could not.
  const keeping = setInterval(() => {
    callWorker(hub, worker, { asks: 'keep', session }, 3 * KEEP_ALIVE_MS).catch((error: unknown) =>
      ending.abort(error),
    );
  }, KEEP_ALIVE_MS);

  function ask(call: WorkerCall): Promise<string> {
    const answer = withDeadline(
      LONG_TIMEOUT_MS,
      () => callWorker(hub, worker, call, LONG_TIMEOUT_MS),
      ending.signal,
    ).catch((error: unknown) => {
      ending.signal.throwIfAborted();
      throw error;
    });
    // The reader may stop before it awaits this one.
    answer.catch(() => undefined);
    return answer;
  }

  async function* linesOf(part: string, columns: readonly WantedColumn[]): AsyncGenerator<string[]> {
    const request = { asks: 'rows', session, part, read: ++reads } as const;
    let next: Promise<string> | undefined = ask({ ...request, page: 0, columns: [...columns] });
    for (let page = 0, rows = 0; next; page++) {
      const lines: string[] = (await next).split('\n');
      const header = pageHeader.safeParse(parseJson(lines.shift() ?? '')).data;
      rows += lines.length;
      if (header?.session !== session || header.read !== request.read || header.page !== page || header.rows !== rows)
        throw new Error(`a page of rows from worker "${worker}" was lost or repeated on its way`);
      next = header.isLast ? undefined : ask({ ...request, page: page + 1 });
      yield* chunks(lines, YIELDED_ROWS);
    }
  }

  return {
    engine,
    async open(spec) {
      const part = partName(spec);
      const given = 'table' in spec ? spec.since : undefined;
      const since =
        given &&
        ({ op: given.op === '>' ? '>' : '>=', value: String(given.value), ignoresWhere: given.ignoresWhere } as const);
      const answer = await ask({
        asks: 'open',
        session,
        resource,
        revision,
        connection,
        binds,
        part,
        since,
        isFirst: opened++ === 0,
      });
      return {
        ...description.parse(parseJson(answer)),
        lines: (columns) => linesOf(relationName(part, since), columns),
      };
    },
    async tables() {
      const answer = await ask({ asks: 'tables', session, resource, revision, connection, isFirst: opened++ === 0 });
      return z.array(catalogTableSchema).parse(parseJson(answer));
    },
    async close() {
      clearInterval(keeping);
      context.signal.removeEventListener('abort', stop);
      await callWorker(hub, worker, { asks: 'close', session }, KEEP_ALIVE_MS).finally(closeConnections);
    },
  };
}
