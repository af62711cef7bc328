import { z } from 'zod';
import { mapValues, messageOf, orJson, Row, Text, textOf } from '../values.ts';
import { parseFilter } from './filter.ts';
import * as meadow from './meadow-table.ts';

export const ProxyRequest = z.object({ Method: Text, Path: Text, Body: Text });

interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body: unknown;
}

type Handler = (table: meadow.Table, params: Record<string, string | undefined>, body: string) => Reply;

const OneRow = orJson(Row);
const ManyRows = orJson(z.array(Row));
const FILTER = '(/FilteredTo/(?<filter>[^/]*))?';
const ID = '(?<id>[^/]+)';
const BRIEF = /^(ID|GUID|UpdateDate$|CreatingIDUser$)/;
const DEFAULT_CAP = 250;
const CHUNK_BYTES = 64 * 1024;

/** By method, and what follows the table's name in the path. */
const HANDLERS: Record<string, Handler> = {
  [`GET s/Count${FILTER}`]: (table, { filter = '' }) => ({
    body: meadow.select(table, parseFilter(filter).terms, 'COUNT(*) AS Count')[0],
  }),
  [`GET s${FILTER}(/(?<begin>\\d+)/(?<cap>\\d+))?`]: (table, { filter = '', begin = '0', cap }) => {
    const { terms, order } = parseFilter(filter);
    const sort = order.length > 0 ? ` ORDER BY ${order.join(', ')}` : '';
    return { body: meadow.select(table, terms, '*', `${sort} LIMIT ${Number(cap) || DEFAULT_CAP} OFFSET ${begin}`) };
  },
  [`GET /Undelete/${ID}`]: (table, { id = '' }) => {
    meadow.undelete(table, id);
    return { body: { Count: 1 } };
  },
  [`GET /${ID}`]: (table, { id }) => ({ body: meadow.read(table, id) }),
  'POST ': (table, _params, body) => ({ body: meadow.create(table, OneRow.parse(body)) }),
  'POST s': (table, _params, body) => writeEach(table, ManyRows.parse(body), (record) => meadow.create(table, record)),
  'PUT s': (table, _params, body) => {
    const records = ManyRows.parse(body);
    const idOf = (record: Row): unknown => record[meadow.idColumn(table)];
    if (records.some((record) => Number(idOf(record)) < 1)) throw new Error('a valid record ID is required');
    return writeEach(table, records, (record) => meadow.update(table, idOf(record), record));
  },
  'PUT /Upserts(?<detailed>/Detailed)?': (table, { detailed }, body) =>
    upsertAll(table, ManyRows.parse(body), Boolean(detailed)),
  [`PUT (/${ID})?`]: (table, { id }, body) => {
    const record = OneRow.parse(body);
    return { body: meadow.update(table, id ?? record[meadow.idColumn(table)], record) };
  },
  [`DELETE (/${ID})?`]: (table, { id }, body) => {
    meadow.remove(table, id ?? textOf(OneRow.parse(body)[meadow.idColumn(table)]));
    return { body: { Count: 1 } };
  },
};

/** An HTTP error is a successful work item: it shows only in `Status`. */
export function proxy(
  { Method, Path, Body }: z.infer<typeof ProxyRequest>,
  tableAt: (slug: string, name: string) => meadow.Table | undefined,
): Row {
  const [, slug, name = '', rest = ''] = /^\/?1\.0\/([a-z0-9][a-z0-9-]{0,63})\/([^/]*)(.*)$/s.exec(Path) ?? [];
  if (!Method) throw new Error('MeadowProxy: Method is required.');
  if (!slug) throw new Error('MeadowProxy: path is not in the allowlist.');
  const method = Method.toUpperCase();

  function answer(tableName: string, tail: string): Reply | undefined {
    for (const [route, handle] of Object.entries(HANDLERS)) {
      const found = new RegExp(`^${route}$`).exec(`${method} ${tail}`);
      const table = found && tableAt(slug ?? '', tableName);
      if (table) return handle(table, mapValues({ ...found.groups }, decode), Body);
    }
    return undefined;
  }

  let reply: Reply;
  try {
    const plural = (): Reply | undefined => (name.endsWith('s') ? answer(name.slice(0, -1), `s${rest}`) : undefined);
    reply = plural() ?? answer(name, rest) ?? noRoute(method, Path);
  } catch (error) {
    reply = failure(error);
  }
  const { status = 200, headers = {}, body } = reply;
  return { Status: status, Headers: headers, Body: inChunks(typeof body === 'string' ? body : JSON.stringify(body)) };
}

const decode = (param: string | undefined): string | undefined => param && decodeURIComponent(param);

const noRoute = (method: string, path: string): Reply =>
  method === 'GET'
    ? { status: 404, body: `<pre>Cannot GET ${path.replace(/^\//, '')}</pre>` }
    : { status: 405, body: { code: 'MethodNotAllowed', message: `${method} is not allowed` } };

function failure(error: unknown): Reply {
  if (error instanceof meadow.NotFound) return { status: 404, body: { Error: error.message, StatusCode: 404 } };
  return { status: 500, body: error instanceof meadow.DuplicateGuid ? {} : { Error: messageOf(error) } };
}

/** HTTP 200, with each failure in its record's place. An error object loses its message on the way. */
function writeEach(table: meadow.Table, records: Row[], write: (record: Row) => Row): Reply {
  const attempt = (record: Row): Row => {
    try {
      return write(record);
    } catch (error) {
      if (error instanceof meadow.NotFound) return { Error: { StatusCode: 404 } };
      const errcode = z.object({ rawCode: z.number() }).safeParse(error).data?.rawCode;
      return { ...record, Error: errcode ? { code: 'ERR_SQLITE_ERROR', errcode } : messageOf(error) };
    }
  };
  return { body: table.db.batch(() => records.map(attempt)) };
}

/** HTTP 200 even if every row fails. Only the detailed form says which did. */
function upsertAll(table: meadow.Table, records: Row[], detailed: boolean): Reply {
  const id = meadow.idColumn(table);
  const UpsertedRecords: Row[] = [];
  const ErrorRecords: Row[] = [];
  table.db.batch(() => {
    for (const record of records) {
      let Operation = 'Unknown';
      try {
        const existing = meadow.match(table, record);
        Operation = existing ? 'Update' : 'Create';
        const row = existing ? meadow.update(table, existing[id], record) : meadow.create(table, record);
        const brief = Object.entries(row).filter(([name]) => name === id || BRIEF.test(name));
        UpsertedRecords.push({ Value: `${table.name} #${textOf(row[id])}`, ...Object.fromEntries(brief) });
      } catch (error) {
        ErrorRecords.push({ Record: record, Operation, Error: messageOf(error) });
      }
    }
  });
  const Counts = { Total: records.length, Succeeded: UpsertedRecords.length, Errored: ErrorRecords.length };
  const headers = Object.entries(Counts).map(([name, n]) => [`x-meadow-upsert-${name.toLowerCase()}`, `${n}`] as const);
  const body = detailed ? { Counts, UpsertedRecords, ErrorRecords } : UpsertedRecords;
  return { headers: Object.fromEntries(headers), body };
}

/** The real proxy decodes each network chunk by itself, which breaks a character that straddles two. */
function inChunks(text: string): string {
  const bytes = Buffer.from(text);
  let decoded = '';
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) decoded += bytes.toString('utf8', at, at + CHUNK_BYTES);
  return decoded;
}
