import { z } from 'zod';
import { proxy, type ProxyRequest } from '../../mesh/dispatch.ts';
import { ignoreMissing } from '../../mesh/errors.ts';
import type { OpenTable } from '../../mesh/open-table.ts';
import { idColumnOf } from '../../sql/columns.ts';
import type { WireValue } from '../../sql/dialect.ts';
import { isRecord } from '../../support/collections.ts';
import { refusalIn, type Refusal } from '../refusals.ts';

export type WireRecord = Record<string, WireValue>;

export interface Answer {
  /** The id that the database gave to a new row. */
  id?: string;
  /** Why the row was not written. It can also be the fault of the read that follows an insert. */
  refusal?: Refusal;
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
    return { refusal: refusalIn(error) };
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

/**
 * Soft where the table has a `Deleted` column. The id goes by its column's name: an endpoint keeps the key that its
 * table had at first, and would take an id in the path for a value of that.
 */
export async function deleteRow(table: OpenTable, id: WireRecord): Promise<void> {
  await call(table, ['DELETE', ''], z.unknown(), id).catch(ignoreMissing);
}

export async function undeleteRow(table: OpenTable, id: WireValue): Promise<void> {
  await call(table, ['GET', `/Undelete/${encodeURIComponent(String(id))}`], z.unknown()).catch(ignoreMissing);
}

/** Meadow refuses an id that reads as a number below 1. */
export function isAddressable(id: WireValue): boolean {
  return !(Number(id) < 1);
}
