import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import type Database from 'libsql';

export type SqliteValue = string | number | bigint | Uint8Array | null;

/** `rows` gives all of a query's. `open` begins to read one, and `next` gives more of it, or none at its end. */
export type Request =
  | { kind: 'rows' | 'open'; sql: string; parameters: readonly SqliteValue[] }
  | { kind: 'next' }
  | { kind: 'each'; sql: string; rows: readonly SqliteValue[][] };

const NOT_TEXT = 'it holds text that is not valid UTF-8. Read that column with a query that has CAST(… AS BLOB)';

interface Reply {
  rows?: unknown[];
  changes?: number;
  error?: { message: string; code: string };
}

interface Settings {
  path: string;
  busyMs: number;
  /** It exits after so long without a request, and so lets go of its lock. */
  lapseMs: number | undefined;
}

export class SqliteError extends Error {
  readonly code: string;

  constructor({ message, code }: NonNullable<Reply['error']>) {
    super(message);
    this.code = code;
  }
}

/** The whole of the other process, so it can use nothing else of this file. */
function serve(open: typeof Database, { path, busyMs, lapseMs }: Settings): void {
  const database = new open(path);
  database.exec(`PRAGMA busy_timeout = ${busyMs}; PRAGMA foreign_keys = ON`);
  const lapse = lapseMs === undefined ? undefined : setTimeout(() => process.exit(1), lapseMs);
  let reading: Iterator<unknown> | undefined;
  process.on('disconnect', () => process.exit());
  process.on('message', (request: Request) => {
    const reply: Reply = {};
    try {
      if (request.kind === 'next') {
        reply.rows = [];
        for (let size = 0, next; size < 2 ** 18 && !(next = reading?.next())?.done;) {
          const row = next?.value as (string | Uint8Array | null)[];
          reply.rows.push(row);
          for (const value of row) size += (value?.length ?? 0) + 8;
        }
      } else {
        const statement = database.prepare(request.sql).safeIntegers();
        if (request.kind === 'each') {
          reply.changes = 0;
          for (const row of request.rows) reply.changes += statement.run(row).changes;
        } else if (request.kind === 'open') reading = statement.raw().iterate(request.parameters);
        else reply.rows = statement.all(request.parameters);
      }
    } catch (error) {
      const { message, code = '' } = error as Error & { code?: string };
      reply.error = { message, code };
    }
    lapse?.refresh();
    process.send?.(reply);
  });
}

export interface SqliteProcess {
  ask: (request: Request) => Promise<Reply>;
  kill: () => Promise<void>;
}

/** SQLite's calls block until they are done. In a process of its own, a long one holds up no worker, and can be ended. */
export function startSqlite(settings: Settings): SqliteProcess {
  const library = createRequire(import.meta.url).resolve('libsql');
  const script = `(${serve.toString()})(require(process.argv[1]), JSON.parse(process.argv[2]))`;
  const child = spawn(process.execPath, ['-e', script, library, JSON.stringify(settings)], {
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    serialization: 'advanced',
    env: {},
  });
  let printed = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (printed += text));
  child.on('error', () => undefined);
  const exit = new AbortController();
  const exited = once(child, 'close').finally(() => exit.abort());

  return {
    async ask(request) {
      child.send(request);
      const [reply] = (await once(child, 'message', { signal: exit.signal }).catch(async () => {
        await exited;
        if (printed.includes('Utf8Error')) throw new Error(NOT_TEXT);
        throw new Error(/^\w*Error: (.*)/m.exec(printed)?.[1] ?? 'the process that had the SQLite file open has ended');
      })) as [Reply];
      if (reply.error) throw new SqliteError(reply.error);
      return reply;
    },
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
