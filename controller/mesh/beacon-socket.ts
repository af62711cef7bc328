import { z } from 'zod';
import { isListed, tagsOf, type Identity } from './beacon-name.ts';
import { RequestError } from './errors.ts';
import { parseJson } from './http.ts';
import type { Hub } from './hub.ts';
import { openWebSocket } from './web-socket.ts';

const HEARTBEAT_MS = 5000;
/** Few enough that a worker which is cut off has stopped its runs before another takes its name. */
const MOST_UNANSWERED_PINGS = 4;
const HANDSHAKE_MS = 10_000;
/** The hub accepts progress only for work that it could push at once, so the queueing is done on our side. */
const CAPACITY = 10_000;

export interface Offer extends Identity {
  capability: string;
  /** Each setting is an object, which the hub does not read as a template. */
  actions: readonly { name: string; settings: readonly string[] }[];
  joinSecret?: string;
}

export interface WorkItem {
  /** The same when the hub delivers the work again. */
  id: string;
  /** The hash of the graph whose run it is part of. Empty for a direct dispatch. */
  graph: string;
  action: string;
  settings: Record<string, unknown>;
  /** The hub gives up on work that is silent for two minutes. */
  progress(message: string): void;
  /** For the caller of a streaming dispatch. The hub does not store it. */
  stream(data: Buffer): void;
  complete(outputs: Record<string, unknown>): void;
  fail(message: string): void;
}

const frame = z.discriminatedUnion('EventType', [
  z.object({ EventType: z.literal('BeaconRegistered'), BeaconID: z.string() }),
  z.object({ EventType: z.literal('BeaconRejected'), Reason: z.string().catch('no reason given') }),
  z.object({
    EventType: z.literal('WorkItem'),
    WorkItem: z.object({
      WorkItemHash: z.string(),
      OperationHash: z.string().catch(''),
      Action: z.string().catch(''),
      Settings: z.record(z.string(), z.unknown()).catch({}),
    }),
  }),
]);

export interface Listener {
  onJoin(beaconId: string): void;
  onWork(item: WorkItem): void;
  signal: AbortSignal;
}

/**
 * Serves as a beacon until the signal, and rejects if before that the connection ends or falls silent, or the hub no
 * longer lists the beacon. The unfinished work is then offered again.
 */
export async function serveAsBeacon(hub: Hub, offer: Offer, listener: Listener): Promise<void> {
  const headers = await hub.sessionHeaders();
  if (listener.signal.aborted) return;
  const socket = openWebSocket(`${hub.url}/`, { headers, handshakeTimeout: HANDSHAKE_MS });
  const send = (message: Record<string, unknown>): void => socket.send(JSON.stringify(message), () => undefined);
  const stop = (): void => socket.terminate();
  let fault: string | undefined;
  let BeaconID: string | undefined;
  let unanswered = 0;
  const giveUp = (reason: string): void => {
    fault ??= reason;
    stop();
  };

  const heartbeat = setInterval(() => {
    if (++unanswered > MOST_UNANSWERED_PINGS) giveUp('the hub stopped answering');
    if (socket.readyState !== socket.OPEN || BeaconID === undefined) return;
    socket.ping();
    send({ Action: 'BeaconHeartbeat', BeaconID });
    // The hub drops a beacon without a word, and goes on answering its pings. Whether it is reachable is theirs to tell.
    isListed(hub, offer).then(
      (listed) => listed || giveUp('the hub no longer lists this worker'),
      () => undefined,
    );
  }, HEARTBEAT_MS);

  listener.signal.addEventListener('abort', stop);
  socket.on('pong', () => (unanswered = 0));
  socket.on('error', (error) => (fault ??= error.message || 'the connection was refused'));
  socket.on('open', () => send(registration(offer)));
  socket.on('message', (data: Buffer) => {
    const event = frame.safeParse(parseJson(data.toString())).data;
    if (event?.EventType === 'BeaconRegistered') {
      BeaconID = event.BeaconID;
      listener.onJoin(BeaconID);
    }
    if (event?.EventType === 'BeaconRejected') fault = `the hub refused the worker: ${event.Reason}`;
    if (event?.EventType !== 'WorkItem') return;
    const { WorkItemHash, OperationHash, Action, Settings } = event.WorkItem;
    listener.onWork({
      id: WorkItemHash,
      graph: OperationHash,
      action: Action,
      settings: Settings,
      progress: (Message) => send({ Action: 'WorkProgress', WorkItemHash, ProgressData: { Message } }),
      stream: (data) =>
        send({ Action: 'WorkProgress', WorkItemHash, ProgressData: { BinaryData: data.toString('base64') } }),
      complete: (Outputs) => send({ Action: 'WorkComplete', WorkItemHash, Outputs, Log: [] }),
      fail: (ErrorMessage) => send({ Action: 'WorkError', WorkItemHash, ErrorMessage, Log: [] }),
    });
  });

  const stopped = await new Promise((resolve) => socket.on('close', () => resolve(listener.signal.aborted)));
  clearInterval(heartbeat);
  listener.signal.removeEventListener('abort', stop);
  if (!stopped) throw new RequestError(fault ?? 'the hub closed the connection');
}

function registration(offer: Offer): Record<string, unknown> {
  const { name, capability, actions, joinSecret } = offer;
  return {
    Action: 'BeaconRegister',
    Name: name,
    Capabilities: [capability],
    ActionSchemas: actions.map(({ name: Action, settings }) => ({
      Capability: capability,
      Action,
      Description: 'Work for a meshops worker',
      SettingsSchema: settings.map((Name) => ({ Name, DataType: 'Object' })),
    })),
    MaxConcurrent: CAPACITY,
    Tags: tagsOf(offer),
    JoinSecret: joinSecret,
  };
}
