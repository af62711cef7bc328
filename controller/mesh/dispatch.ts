import { z } from 'zod';
import { suggest } from '../support/suggest.ts';
import { beaconAway, RequestError } from './errors.ts';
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
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  body?: unknown;
}

const workReply = z.object({ Outputs: z.unknown() });
const proxyReply = z.object({ Status: z.number(), Body: z.string() });

/** Why a beacon cannot be given work, if it cannot. */
export function absenceOf(name: string, present: readonly Beacon[]): string | undefined {
  const names = present.map(({ Name }) => Name);
  return names.includes(name) ? undefined : `beacon "${name}" is not connected to the hub.${suggest(name, names)}`;
}

/**
 * Runs one action on one beacon. Connection ids repeat from beacon to beacon, so a reply counts only once it is known
 * who gave it. The hub records that for a few actions only; but it routes by name while a beacon is connected, and a
 * beacon that reconnects gets a new id. So the same id before and after shows that the right one did the work.
 */
export async function dispatch<T>(hub: Hub, work: Work, outputs: z.ZodType<T>): Promise<T> {
  const addressee = await addresseeOf(hub, work);
  const reply = await send(hub, work).catch((error: unknown) => throwRefusal(hub, work, addressee, error));
  if (await hasLeft(hub, addressee)) throw misrouted(work);
  return expectShape(reply.Outputs, outputs, describe(work));
}

/**
 * Calls a table endpoint. Its path names the connection, which no other beacon has, so only a POST needs confirming:
 * the hub delivers work again to a beacon that left and came back.
 */
export async function proxy<T>(hub: Hub, request: ProxyRequest, schema: z.ZodType<T>): Promise<T> {
  const { beacon, method, path, body } = request;
  const settings = { Method: method, Path: path, Body: body === undefined ? '' : JSON.stringify(body) };
  const work: Work = { beacon, action: 'MeadowProxy:Request', settings };
  const addressee = await addresseeOf(hub, work);
  const reply = await send(hub, work).catch((error: unknown) => throwRefusal(hub, work, addressee, error));
  const { Status, Body } = expectShape(reply.Outputs, proxyReply, describe(work));
  if (Status >= 300 && (await hasLeft(hub, addressee))) throw misrouted(work);
  if (method === 'POST' && (await hasLeft(hub, addressee)))
    throw new RequestError(`${describe(work)}: the beacon left meanwhile, and may have been given the work twice`);
  return decode({ status: Status, text: Body }, schema, `${method} ${path} on "${beacon}"`);
}

async function addresseeOf(hub: Hub, work: Work): Promise<Beacon> {
  const [Capability = ''] = work.action.split(':');
  const present = await hub.beacons();
  const addressee = present.find(({ Name }) => Name === work.beacon);
  // The hub hands work for an absent beacon to any other, so absence has to stop us here.
  if (!addressee) throw beaconAway(String(absenceOf(work.beacon, present)));
  if (!addressee.Capabilities.includes(Capability)) {
    throw new RequestError(`beacon "${work.beacon}" is not a databeacon: it lacks ${Capability}`);
  }
  return addressee;
}

/** A refusal can be another beacon's too. */
async function throwRefusal(hub: Hub, work: Work, addressee: Beacon, error: unknown): Promise<never> {
  throw (await hasLeft(hub, addressee).catch(() => false)) ? misrouted(work) : error;
}

async function hasLeft(hub: Hub, beacon: Beacon): Promise<boolean> {
  return !(await hub.beacons()).some(({ BeaconID }) => BeaconID === beacon.BeaconID);
}

function send(hub: Hub, work: Work): Promise<z.infer<typeof workReply>> {
  const [Capability, Action] = work.action.split(':');
  const body = {
    Capability,
    Action,
    Settings: work.settings ?? {},
    AffinityKey: work.beacon,
    RequireAffinityMatch: true,
    TimeoutMs: WORK_TIMEOUT_MS,
  };
  const options = { body, timeoutMs: WORK_TIMEOUT_MS + 5_000, what: describe(work) };
  return hub.call('POST /Beacon/Work/Dispatch', workReply, options);
}

function misrouted(work: Work): RequestError {
  const risk = 'the hub may have given the work to another beacon: check the others';
  return beaconAway(`${describe(work)}: the beacon left meanwhile, so its reply was discarded, and ${risk}`);
}

function describe({ action, beacon }: Work): string {
  return `${action.replace(/.*:/, '')} on "${beacon}"`;
}
