import pLimit, { type LimitFunction } from 'p-limit';
import { z } from 'zod';
import { dialectOf } from '../sql/dialects.ts';
import { TRANSIENT_MESSAGE } from '../sql/transient-errors.ts';
import { onConnection, type OpenConnection, type QueryOwner } from './databeacon.ts';
import { RequestError } from './errors.ts';
import type { Hub } from './hub.ts';

/** A databeacon does three things at once. One is left free, for the query that ends another. */
const QUERIES_AT_ONCE = 2;
const STOPPING_MS = 5000;

interface BeaconLoad {
  inTurn: LimitFunction;
  /** By owner, the query that is past its deadline and was not ended. */
  overdue: Map<string, string>;
}

const loads = new WeakMap<Hub, Map<string, BeaconLoad>>();

function loadOf(hub: Hub, beacon: string): BeaconLoad {
  const byBeacon = loads.get(hub) ?? new Map<string, BeaconLoad>();
  const load = byBeacon.get(beacon) ?? { inTurn: pLimit(QUERIES_AT_ONCE), overdue: new Map<string, string>() };
  loads.set(hub, byBeacon.set(beacon, load));
  return load;
}

const beginningOf = ({ name }: QueryOwner): string => `SELECT /* ${name.replace(/[^\w.-]/g, '')} */`;
const anyRows = z.object({ Rows: z.custom<Record<string, unknown>[]>(Array.isArray) });

export async function queryTable(
  hub: Hub,
  connection: OpenConnection,
  SQL: string,
): Promise<Record<string, unknown>[]> {
  try {
    const work = { action: 'DataBeaconAccess:QueryTable', settings: { SQL } } as const;
    return (await onConnection(hub, connection, work, anyRows)).Rows;
  } catch (error) {
    if (!(error instanceof RequestError && TRANSIENT_MESSAGE.test(error.message))) throw error;
    throw new RequestError(error.message, { status: error.status, isTransient: true });
  }
}

/** Past its deadline a query is ended in the database, or where a databeacon cannot do that, named. */
export function queryWithDeadline(
  hub: Hub,
  connection: OpenConnection,
  owner: QueryOwner,
  sql: string,
): Promise<Record<string, unknown>[]> {
  const { inTurn, overdue } = loadOf(hub, connection.beacon);
  return inTurn(async () => {
    const rows = await within(
      owner.seconds * 1000,
      queryTable(hub, connection, sql.replace(/^SELECT/, beginningOf(owner))),
    );
    if (rows) return rows;
    const late = `a query on ${connection.slug} got no answer in ${owner.seconds} s`;
    const fate = await within(STOPPING_MS, endQueries(hub, connection, owner));
    if (!fate) overdue.set(owner.name, `${owner.name} has one that may still be running on ${connection.slug}`);
    throw new RequestError(`${late}. ${fate ?? `If it is still running, it begins with ${beginningOf(owner)}`}`);
  });
}

/** Before a run that follows a failure. Rejects while a query of an earlier run goes on, so that they do not pile up. */
export async function requireNoEarlierQuery(hub: Hub, connection: OpenConnection, owner: QueryOwner): Promise<void> {
  const fate = await endQueries(hub, connection, owner);
  if (fate && loadOf(hub, connection.beacon).overdue.has(owner.name))
    throw new RequestError(`a query of an earlier run on ${connection.slug} has not ended. ${fate}`);
}

/** Those of other owners, which may be keeping a beacon from answering. */
export function overdueQueries(hub: Hub, beacon: string, owner: string): string[] {
  return [...loadOf(hub, beacon).overdue].filter(([name]) => name !== owner).map(([, description]) => description);
}

/** Says what became of the owner's queries that are past half their time. Undefined where none is seen. */
async function endQueries(hub: Hub, connection: OpenConnection, owner: QueryOwner): Promise<string | undefined> {
  const { overdue } = loadOf(hub, connection.beacon);
  const { longQueries } = dialectOf(connection.engine).reading;
  const found = longQueries
    ? await queryTable(hub, connection, longQueries.find(beginningOf(owner), owner.seconds / 2))
    : [];
  overdue.delete(owner.name);
  if (!found.length) return undefined;
  if (!longQueries?.manualStep) return 'It was ended in the database';
  const step = found.map(({ id }) => longQueries.manualStep?.(String(id))).join('; ');
  overdue.set(owner.name, `${owner.name} has one running on ${connection.slug}, which ${step} ends`);
  return `It is still running, and a databeacon cannot end it. To end it: ${step}`;
}

/** Undefined when the time is up first. */
async function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), milliseconds)));
  return Promise.race([work, timeUp]).finally(() => clearTimeout(timer));
}
