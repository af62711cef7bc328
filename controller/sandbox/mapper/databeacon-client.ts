import { z } from 'zod';
import { dispatch } from '../hub/dispatch.ts';
import type { WorkQueue } from '../hub/work-queue.ts';
import { messageOf, orJson, Row, Text } from '../values.ts';

/** Calls `Capability:Action` through the hub, so work for an absent beacon goes astray here too. */
export type Call = (beacon: string, action: string, settings: Row) => Promise<Row>;

export interface Endpoint {
  beacon: string;
  connection: string;
  entity: string;
}

const Reply = z.object({ Status: z.number().catch(0), Headers: Row.catch({}), Body: Text });
export type Reply = z.infer<typeof Reply>;

const Rows = orJson(z.array(Row));

export const callThrough =
  (queue: WorkQueue): Call =>
  async (AffinityKey, action, Settings) => {
    const [Capability = '', Action = ''] = action.split(':');
    return (await dispatch(queue, { Capability, Action, Settings, AffinityKey })).Outputs;
  };

export const isComplete = (endpoint: Endpoint): boolean => Object.values(endpoint).every(Boolean);
export const pathOf = ({ connection, entity }: Endpoint, tail: string): string => `/1.0/${connection}/${entity}${tail}`;

export async function request(call: Call, at: Endpoint, Method: string, tail: string, body?: Row[]): Promise<Reply> {
  const settings = { Method, Path: pathOf(at, tail), Body: body ? JSON.stringify(body) : '' };
  return Reply.parse(await call(at.beacon, 'MeadowProxy:Request', settings));
}

export interface Page {
  offset: number;
  path: string;
  reply: Reply;
  /** Undefined when the reply is not a list. Such a page is the last. */
  rows: Row[] | undefined;
}

/** Pages by offset until a page comes back short. A 404 on the first page makes it try again unsorted. */
export async function* pages(
  call: Call,
  at: Endpoint,
  size: number,
  filter = '',
  sortBy = '',
): AsyncGenerator<Page, void> {
  const sorts = sortBy.split(',').flatMap((column) => (column.trim() ? [`FSF~${column.trim()}~ASC~0`] : []));
  const stanzas = [filter, ...sorts].filter(Boolean).join('~');
  for (let offset = 0; ; offset += size) {
    const tail = `s${stanzas && `/FilteredTo/${stanzas}`}/${offset}/${size}`;
    const reply = await request(call, at, 'GET', tail);
    if (reply.Status === 404 && offset === 0 && sortBy) {
      yield* pages(call, at, size, filter);
      return;
    }
    const rows = Rows.safeParse(reply.Body).data;
    yield { offset, path: pathOf(at, tail), reply, rows };
    if (!rows || rows.length < size) return;
  }
}

/** What a write has come to so far. */
export interface Tally {
  Written: number;
  Errors: number;
  ErrorLog: Row[];
}

/** Never throws: rejected rows only raise `Errors`. `place` says in the log where the chunk began. */
export async function upsert(call: Call, at: Endpoint, rows: Row[], tally: Tally, place: Row): Promise<void> {
  let errored = rows.length;
  let problem: string;
  try {
    const { Status, Headers, Body } = await request(call, at, 'PUT', '/Upserts', rows);
    // A beacon that has no such capability answers without a status, which passes for success.
    if (Status < 400) errored = Number(Headers['x-meadow-upsert-errored'] ?? 0);
    problem = Status < 400 ? `${errored}/${rows.length} rows errored` : `HTTP ${Status}: ${Body.slice(0, 160)}`;
  } catch (error) {
    problem = messageOf(error);
  }
  tally.Written += rows.length - errored;
  tally.Errors += errored;
  if (errored > 0) tally.ErrorLog.push({ ...place, Error: problem });
}
