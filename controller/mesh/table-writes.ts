import { z } from 'zod';
import { isRecord } from '../support/collections.ts';
import { proxy, type ProxyRequest } from './dispatch.ts';
import { ignoreMissing } from './errors.ts';
import { idColumnOf, type OpenTable } from './table-shape.ts';

/** Numbers go as text, so that no digit is lost, unless the database takes them better as they are. */
export type WireRecord = Record<string, string | number | boolean | null>;

export interface Answer {
  /** The id that the database gave to a new row. */
  id?: string;
  /** Why the row was not written. */
  refusal?: string;
}

const NULL_REFUSED = 'a column that takes no null is null';
const NOT_UNIQUE = 'another row has the same value in a unique column';
const CHECK_FAILED = 'it fails a check of the table';
const DANGLING = 'it breaks a foreign key';

/** By SQLSTATE, by SQLite's extended code, or by HTTP status. An error arrives without its message. */
const CAUSES: Record<string, string> = {
  ...{
    22001: 'a value is too long',
    22003: 'a number is out of range',
    '22P02': 'a value is not of its column’s type',
  },
  ...{ 23502: NULL_REFUSED, 23503: DANGLING, 23505: NOT_UNIQUE, 23514: CHECK_FAILED },
  ...{ 1299: NULL_REFUSED, 787: DANGLING, 2067: NOT_UNIQUE, 1555: NOT_UNIQUE, 275: CHECK_FAILED },
  404: 'the row is no longer there',
};

const word = z.union([z.string(), z.number()]).optional().catch(undefined);
const failure = z.object({
  ...{ message: word, sqlMessage: word, errstr: word, detail: word, constraint: word, column: word },
  ...{ code: word, errcode: word, StatusCode: word },
});

function causeOf(error: unknown): string {
  if (typeof error === 'string') return error;
  const said = failure.safeParse(error).data ?? {};
  const code = said.errcode ?? said.code ?? said.StatusCode;
  const cause = said.sqlMessage ?? CAUSES[String(code)] ?? said.message ?? said.errstr ?? `error ${code ?? 'unknown'}`;
  const subject = said.column ?? said.constraint;
  return `${cause}${subject ? ` (${subject})` : ''}${said.detail ? `. ${said.detail}` : ''}`;
}

function call<T>(
  { hub, connection, name }: OpenTable,
  [method, tail]: [ProxyRequest['method'], string],
  schema: z.ZodType<T>,
  body?: unknown,
): Promise<T> {
  return proxy(
    hub,
    { beacon: connection.beacon, method, path: `/1.0/${connection.slug}/${name}${tail}`, body },
    schema,
  );
}

/** An answer for each record, in order. Not the upsert route, which would take over any row with the same id or GUID. */
async function writeAll(table: OpenTable, method: 'POST' | 'PUT', records: readonly WireRecord[]): Promise<Answer[]> {
  const id = idColumnOf(table.columns)?.name ?? '';
  const hasErrorColumn = table.columns.some(({ name }) => name === 'Error');
  const replies = z.array(z.custom<Record<string, unknown>>(isRecord)).length(records.length);
  return (await call(table, [method, 's'], replies, records)).map((reply) => {
    const error = hasErrorColumn && !isRecord(reply.Error) ? undefined : reply.Error;
    // After an insert Meadow looks for the row by an auto-increment id, also where the key is none.
    if (error === undefined || error === 'No record found after create.') return { id: String(reply[id]) };
    return { refusal: causeOf(error) };
  });
}

/** When this rejects, any of the rows may have been inserted, even twice, or may still be. */
export function insertRows(table: OpenTable, records: readonly WireRecord[]): Promise<Answer[]> {
  return writeAll(table, 'POST', records);
}

/** Each record holds its row's id, which must pass `isAddressable`. */
export function updateRows(table: OpenTable, records: readonly WireRecord[]): Promise<Answer[]> {
  return writeAll(table, 'PUT', records);
}

/** Soft where the table has a `Deleted` column. */
export async function deleteRow(table: OpenTable, id: string): Promise<void> {
  await call(table, ['DELETE', `/${encodeURIComponent(id)}`], z.unknown()).catch(ignoreMissing);
}

export async function undeleteRow(table: OpenTable, id: string): Promise<void> {
  await call(table, ['GET', `/Undelete/${encodeURIComponent(id)}`], z.unknown()).catch(ignoreMissing);
}

/** Meadow refuses an id that reads as a number below 1, and a path cannot hold a part that is only dots. */
export function isAddressable(id: string): boolean {
  return !(Number(id) < 1) && !/^\.\.?$/.test(id);
}
