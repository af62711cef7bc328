import { z } from 'zod';
import { suggest } from '../support/suggest.ts';
import { RequestError } from './errors.ts';
import { decode, expectShape } from './http.ts';
import type { Beacon, Hub } from './hub.ts';

const WORK_TIMEOUT_MS = 120_000;

export interface Work {
  beacon: string;
  action: `${string}:${string}`;
  settings?: Record<string, unknown>;
}

export interface ProxyRequest {
  beacon: string;
  method: 'GET' | 'PUT' | 'DELETE';
  path: string;
  body?: unknown;
}

const workReply = z.object({ WorkItemHash: z.string(), Outputs: z.unknown() });
const workEvents = z.object({ Events: z.array(z.object({ EventType: z.string(), BeaconID: z.string().nullish() })) });
const proxyReply = z.object({ Status: z.number(), Body: z.string() });

/** Why a beacon cannot be given work, if it cannot. */
export function absenceOf(name: string, present: readonly Beacon[]): string | undefined {
  const names = present.map(({ Name }) => Name);
  return names.includes(name) ? undefined : `beacon "${name}" is not connected to the hub.${suggest(name, names)}`;
}

/**
 * Runs one action on one beacon. Connection ids repeat from beacon to beacon, so a reply counts only once the hub has
 * confirmed who gave it.
 */
export async function dispatch<T>(hub: Hub, work: Work, outputs: z.ZodType<T>): Promise<T> {
  const { addressee, reply } = await send(hub, work);
  const { Events } = await hub.call(`GET /Beacon/Work/${encodeURIComponent(reply.WorkItemHash)}/Events`, workEvents);
  const worker = Events.findLast(({ EventType }) => EventType === 'completed')?.BeaconID;
  if (worker !== addressee.BeaconID) {
    const who = worker ? `was carried out by ${worker}: check that beacon` : 'was answered by an unknown beacon';
    throw new RequestError(`${work.action} for beacon "${work.beacon}" ${who}. The reply was discarded`);
  }
  return expectShape(reply.Outputs, outputs, describe(work));
}

/** Calls a table endpoint. Its path names the connection, which no other beacon has, so it needs no confirming. */
export async function proxy<T>(hub: Hub, request: ProxyRequest, schema: z.ZodType<T>): Promise<T> {
  const { beacon, method, path, body } = request;
  const settings = { Method: method, Path: path, Body: body === undefined ? '' : JSON.stringify(body) };
  const work: Work = { beacon, action: 'MeadowProxy:Request', settings };
  const { Status, Body } = expectShape((await send(hub, work)).reply.Outputs, proxyReply, describe(work));
  return decode({ status: Status, text: Body }, schema, `${method} ${path} on "${beacon}"`);
}

async function send(hub: Hub, work: Work): Promise<{ addressee: Beacon; reply: z.infer<typeof workReply> }> {
  const [Capability = '', Action] = work.action.split(':');
  const present = await hub.beacons();
  const addressee = present.find(({ Name }) => Name === work.beacon);
  // The hub hands work for an absent beacon to any other, so absence has to stop us here.
  if (!addressee) throw new RequestError(String(absenceOf(work.beacon, present)));
  if (!addressee.Capabilities.includes(Capability)) {
    throw new RequestError(`beacon "${work.beacon}" is not a databeacon: it lacks ${Capability}`);
  }
  const body = {
    Capability,
    Action,
    Settings: work.settings ?? {},
    AffinityKey: work.beacon,
    RequireAffinityMatch: true,
    TimeoutMs: WORK_TIMEOUT_MS,
  };
  const options = { body, timeoutMs: WORK_TIMEOUT_MS + 5_000, what: describe(work) };
  return { addressee, reply: await hub.call('POST /Beacon/Work/Dispatch', workReply, options) };
}

function describe({ action, beacon }: Work): string {
  return `${action.replace(/.*:/, '')} on "${beacon}"`;
}
