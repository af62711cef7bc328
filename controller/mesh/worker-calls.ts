import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { z } from 'zod';
import { binds } from '../sql/query.ts';
import { messageOf } from '../support/redact.ts';
import { isTransient } from '../support/transient.ts';
import { absenceOf } from './dispatch.ts';
import { beaconAway, RequestError } from './errors.ts';
import { decode, expectShape, parseJson } from './http.ts';
import type { Hub } from './hub.ts';

export const WORKER_CAPABILITY = 'MeshopsSync';
export const CALL = { name: 'CallV1', settings: ['Call'] } as const;

const USUAL_TIMEOUT_MS = 120_000;
/** For a call that waits for a database, which has deadlines of its own. */
export const LONG_TIMEOUT_MS = 86_400_000;
const LARGEST_ANSWER_BYTES = 2 ** 29;
const TRANSIENT_MARK = ' (transient)';
const FRAMES = { data: 2, result: 4, error: 5 };
const FRAME_HEADER_BYTES = 5;

/** A resource, as a worker finds it in its own source. */
const held = { resource: z.string(), revision: z.string() };
export type HeldResource = z.infer<z.ZodObject<typeof held>>;

const session = z.uuid();

/** All that a worker can be asked beside a run. None holds SQL, an address or a secret. */
export const workerCall = z.discriminatedUnion('asks', [
  z.object({ asks: z.literal('connections') }),
  z.object({
    asks: z.literal('catalog'),
    resource: z.string(),
    revision: z.string().optional(),
    /** Tables that are wanted beside those of the default schema. */
    names: z.array(z.string()).max(100_000),
    /** The version that the caller has. */
    known: z.string().optional(),
  }),
  z.object({ asks: z.literal('table'), ...held, table: z.string() }),
  z.object({ asks: z.literal('dry-run'), ...held, options: z.unknown() }),
  z.object({
    asks: z.literal('open'),
    session,
    ...held,
    isFirst: z.boolean(),
    connection: z.string(),
    binds: binds.optional(),
    part: z.string(),
    /** For an incremental run, from where on. The column is the resource's own. */
    since: z.object({ op: z.enum(['>', '>=']), value: z.string(), ignoresWhere: z.boolean().optional() }).optional(),
  }),
  z.object({ asks: z.literal('tables'), session, ...held, isFirst: z.boolean(), connection: z.string() }),
  z.object({
    asks: z.literal('rows'),
    session,
    part: z.string(),
    read: z.int(),
    page: z.int(),
    /** With the first page. */
    columns: z
      .array(
        z.object({
          name: z.string(),
          json: z.boolean().optional(),
          lookalikes: z.enum(['marked', 'refused']).optional(),
        }),
      )
      .optional(),
  }),
  z.object({ asks: z.enum(['keep', 'close']), session }),
]);
export type WorkerCall = z.infer<typeof workerCall>;
export type Call<Asks> = Extract<WorkerCall, { asks: Asks }>;

/** The first of them that is on the hub. */
export async function presentWorker(hub: Hub, workers: readonly string[]): Promise<string> {
  const beacons = await hub.beacons();
  const present = workers.find((name) => !absenceOf(name, beacons));
  if (present !== undefined) return present;
  throw beaconAway(`worker "${workers.join('" or "')}" is not connected to the hub. Start it with meshops worker`);
}

/** The fastest level, as it is for rows. The format has a checksum and a length, which the caller verifies. */
export function packAnswer(text: string): Promise<Buffer> {
  return promisify(gzip)(text, { level: 1, chunkSize: 2 ** 20 });
}

/** The hub relays only the message of a failure, so that says whether it is transient. */
export function callFailure(worker: string, error: unknown): string {
  return `worker "${worker}": ${messageOf(error)}${isTransient(error) ? TRANSIENT_MARK : ''}`;
}

/** A message that no worker gave is the hub's, which has had no answer from it. */
function errorOfCall(message: string): RequestError {
  if (message.endsWith(TRANSIENT_MARK)) return beaconAway(message.slice(0, -TRANSIENT_MARK.length));
  return message.startsWith('worker "') ? new RequestError(message) : beaconAway(message);
}

/** The answer comes as the binary data of a progress message, which the hub relays and does not store. */
export async function callWorker(
  hub: Hub,
  worker: string,
  call: WorkerCall,
  timeoutMs = USUAL_TIMEOUT_MS,
): Promise<string> {
  const what = `worker "${worker}"`;
  const body = {
    Capability: WORKER_CAPABILITY,
    Action: CALL.name,
    Settings: { Call: { worker, ...call } },
    AffinityKey: worker,
    RequireAffinityMatch: true,
    TimeoutMs: timeoutMs,
  };
  const reply = await hub.send('POST /Beacon/Work/DispatchStream', { body, timeoutMs: timeoutMs + 5000 });
  if (reply.status >= 300) decode(reply, z.unknown(), what);
  const frames = framesIn(Buffer.from(reply.bytes.buffer, reply.bytes.byteOffset, reply.bytes.length));
  const failure = z.object({ Error: z.string() }).safeParse(parseJson(String(frames.get(FRAMES.error)))).data;
  if (failure) throw errorOfCall(failure.Error);
  const packed = frames.get(FRAMES.data);
  if (!packed || !frames.has(FRAMES.result)) throw beaconAway(`the answer of ${what} did not come through the hub`);
  const options = { maxOutputLength: LARGEST_ANSWER_BYTES, chunkSize: 2 ** 20 };
  const answer = await promisify(gunzip)(packed, options).catch(() => {
    throw new RequestError(`the answer of ${what} was damaged on its way`);
  });
  return answer.toString();
}

export async function askWorker<T>(
  hub: Hub,
  worker: string,
  call: WorkerCall,
  schema: z.ZodType<T>,
  timeoutMs?: number,
): Promise<T> {
  return expectShape(parseJson(await callWorker(hub, worker, call, timeoutMs)), schema, `worker "${worker}"`);
}

/** The last of each type. A frame is a byte for its type, four for its length, and its payload. */
function framesIn(bytes: Buffer): Map<number, Buffer> {
  const frames = new Map<number, Buffer>();
  for (let at = 0; at + FRAME_HEADER_BYTES <= bytes.length;) {
    const end = at + FRAME_HEADER_BYTES + bytes.readUInt32BE(at + 1);
    frames.set(bytes.readUInt8(at), bytes.subarray(at + FRAME_HEADER_BYTES, end));
    at = end;
  }
  return frames;
}
