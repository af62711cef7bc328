import { z } from 'zod';
import { Row, Rows } from '../../contract/mesh.ts';
import { Complaint, httpError, type MeadowTable } from './meadow-table.ts';

export const ProxyRequest = z.object({ Method: z.string(), Path: z.string(), Body: z.string().default('') });

type Handler = (table: MeadowTable, body: unknown, id?: string) => Promise<unknown>;

const CHUNK_BYTES = 64 * 1024;

/** By method, and what follows the table's name in the path. */
const ROUTES: [string, RegExp, Handler][] = [
  ['POST', /^s$/, (table, body) => inTurn(body, (record) => createOne(table, record))],
  ['PUT', /^s$/, (table, body) => inTurn(body, (record) => updateOne(table, record))],
  ['GET', /^s\/(\d+\/\d+)$/, (table, _body, page) => listed(table, page)],
  ['DELETE', /^\/([^/]+)$/, (table, _body, id) => counted('delete', id, table.remove)],
  ['DELETE', /^$/, (table, body) => counted('delete', Row.parse(body)[table.id], table.remove)],
  ['GET', /^\/Undelete\/([^/]+)$/, (table, _body, id) => counted('undelete', id, table.undelete)],
];

/** An HTTP error is a successful work item: it shows only in `Status`. Tables are known by their paths. */
export async function proxy({ Method, Path, Body }: z.infer<typeof ProxyRequest>, tables: Map<string, MeadowTable>) {
  const candidates = [...tables].filter(([base]) => Path.startsWith(base));
  for (const [base, table] of candidates) {
    if (Method === 'PUT' && Path === `${base}/Upserts`) return upsertAll(table, JSON.parse(Body));
    for (const [method, pattern, handle] of ROUTES) {
      const found = method === Method && pattern.exec(Path.slice(base.length));
      if (!found) continue;
      const id = found[1] && decodeURIComponent(found[1]);
      return handle(table, JSON.parse(Body || '{}'), id).then((body) => reply(200, body), failure);
    }
  }
  if (candidates.length > 0) throw new Error(`The test databeacon has no route for ${Method} ${Path}.`);
  if (Method === 'GET') return reply(404, { code: 'ResourceNotFound', message: `${Path} does not exist` });
  return reply(405, { code: 'MethodNotAllowed', message: `${Method} is not allowed` });
}

/** There is no transaction: the rows before a failure stay. */
async function inTurn(body: unknown, write: (record: Row) => Promise<Row>) {
  const answers: Row[] = [];
  for (const record of Rows.parse(body)) answers.push(await write(record));
  return answers;
}

function listed(table: MeadowTable, page = '') {
  const [begin = 0, cap = 0] = page.split('/').map(Number);
  return table.list(begin, cap);
}

/** Only a header tells of the rows that failed. */
async function upsertAll(table: MeadowTable, body: unknown) {
  let errored = 0;
  const answers = await inTurn(body, (record) => table.upsert(record).catch(() => ((errored += 1), record)));
  return { ...reply(200, answers), Headers: { 'x-meadow-upsert-errored': String(errored) } };
}

const createOne = (table: MeadowTable, record: Row) =>
  table.create(record).catch((error: unknown) => ({ ...record, Error: error }));

async function updateOne(table: MeadowTable, record: Row) {
  if (Number(record[table.id]) < 1) throw new Complaint('A valid record ID is required.');
  let before: Row | undefined;
  try {
    before = await table.read(record[table.id]);
    if (!before) throw httpError('Record not Found', 404);
    return await table.update(record);
  } catch (error) {
    return { ...before, Error: error };
  }
}

async function counted(verb: string, id: unknown, write: (id: unknown) => Promise<number>) {
  if (!['string', 'number'].includes(typeof id) || Number(id) < 1)
    throw httpError(`Record ${verb} failure - a valid record ID is required in the passed-in record.`, 500);
  return { Count: await write(id) };
}

function failure(error: Error & { StatusCode?: number; code?: string }) {
  const { message, StatusCode, code } = error;
  return reply(StatusCode ?? 500, error instanceof Complaint ? {} : { Error: message, StatusCode, Code: code });
}

/** Each network chunk is decoded by itself, which breaks a character that straddles two. */
function reply(Status: number, body: unknown) {
  const bytes = Buffer.from(JSON.stringify(body));
  let Body = '';
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) Body += bytes.toString('utf8', at, at + CHUNK_BYTES);
  return { Status, Headers: {}, Body };
}
