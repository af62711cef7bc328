import { z } from 'zod';
import { DIALECTS } from '../sql/dialects.ts';
import { dispatch, type Work } from './dispatch.ts';
import { NeedsAttention, RequestError } from './errors.ts';
import type { Hub } from './hub.ts';
import { connectionKey, slugOf, type ConnectionRef } from './names.ts';

/** A connection that exists on its beacon. */
export interface OpenConnection extends ConnectionRef {
  id: number;
  engine: string;
  /** Present in a run of a Mapping. */
  owner?: QueryOwner;
}

/** Whose queries a connection is used for, and how long each may take. */
export interface QueryOwner {
  /** It is put in a comment, where the database's list of queries shows it. */
  name: string;
  seconds: number;
}

const listed = z.object({
  Connections: z.array(z.object({ IDBeaconConnection: z.number(), Name: z.string(), Type: z.string() })),
});

/** Oldest first: where two names share a slug, the first one's endpoints are those that answer. */
export async function listConnections(hub: Hub, beacon: string): Promise<OpenConnection[]> {
  const { Connections } = await dispatch(hub, { beacon, action: 'DataBeaconAccess:ListConnections' }, listed);
  return Connections.map(({ IDBeaconConnection, Name, Type }) => ({
    beacon,
    slug: slugOf(Name),
    id: IDBeaconConnection,
    engine: Type,
  })).sort((a, b) => a.id - b.id);
}

export async function openConnection(hub: Hub, { beacon, slug }: ConnectionRef): Promise<OpenConnection> {
  const listed = await listConnections(hub, beacon);
  const found = listed.find((connection) => connection.slug === slug);
  if (!found) throw new RequestError(`beacon "${beacon}" has no connection "${slug}"`);
  requireOwnPool(found, listed);
  return found;
}

/** A databeacon has one pool for SQL Server, so all such connections reach the database of whichever opened first. */
export function requireOwnPool(connection: OpenConnection, listed: readonly OpenConnection[]): void {
  const other = listed.find(({ engine, id }) => engine === connection.engine && id !== connection.id);
  if (!other || !DIALECTS[connection.engine]?.writing.sharesOnePool) return;
  const cause = `beacon "${connection.beacon}" also has the SQL Server connection "${other.slug}", and would use one's database for both`;
  throw new NeedsAttention(`${cause}. Give each a databeacon of its own`);
}

/** Runs an action that is addressed to a connection by its id. */
export function onConnection<T>(
  hub: Hub,
  { beacon, id }: OpenConnection,
  work: Omit<Work, 'beacon'>,
  outputs: z.ZodType<T>,
): Promise<T> {
  return dispatch(
    hub,
    { beacon, action: work.action, settings: { IDBeaconConnection: id, ...work.settings } },
    outputs,
  );
}

/**
 * Starts `write` for each item: one at a time on each connection, as two schema changes at once can fail, and on all
 * connections together. One promise per item, in order.
 */
export function perConnection<T extends ConnectionRef>(
  hub: Hub,
  items: readonly T[],
  write: (connection: OpenConnection, item: T) => Promise<unknown>,
): Promise<unknown>[] {
  const lanes = new Map<string, { connection: Promise<OpenConnection>; last: Promise<unknown> }>();
  return items.map((item) => {
    const key = connectionKey(item);
    const { connection, last } = lanes.get(key) ?? { connection: openConnection(hub, item), last: Promise.resolve() };
    const done = Promise.all([connection, last]).then(([open]) => write(open, item));
    lanes.set(key, { connection, last: done.catch(() => undefined) });
    return done;
  });
}
