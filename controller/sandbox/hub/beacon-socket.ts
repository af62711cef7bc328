import type { WebSocket } from 'ws';
import { z } from 'zod';
import { orJson, Row } from '../values.ts';
import { Registration, type WorkItem, type WorkQueue } from './work-queue.ts';

// A frame that does not fit is dropped.
const Frame = orJson(
  z.discriminatedUnion('Action', [
    Registration.extend({ Action: z.literal('BeaconRegister') }),
    z.object({ Action: z.literal('BeaconHeartbeat'), BeaconID: z.string() }),
    z.object({ Action: z.literal('Deregister'), BeaconID: z.string() }),
    z.object({ Action: z.literal('WorkProgress'), WorkItemHash: z.string(), ProgressData: Row }),
    z.object({
      Action: z.literal('WorkComplete'),
      WorkItemHash: z.string(),
      Outputs: Row.catch({}),
      Log: z.array(z.unknown()).catch([]),
    }),
    z.object({
      Action: z.literal('WorkError'),
      WorkItemHash: z.string(),
      ErrorMessage: z.string().catch('Beacon work item failed.'),
    }),
  ]),
);

/** Serves one outside beacon until its socket closes. */
export function serveBeacon(queue: WorkQueue, socket: WebSocket): void {
  let id = '';
  const send = (frame: Row): void => socket.send(JSON.stringify(frame));
  function deliver(work: WorkItem): void {
    const { AffinityKey, RunHash, ...item } = work;
    send({ EventType: 'WorkItem', WorkItem: { RunID: '', OperationHash: '', AttemptNumber: 0, ...item } });
  }

  socket.on('message', (data: Buffer) => {
    const frame = Frame.safeParse(data.toString()).data;
    switch (frame?.Action) {
      case 'BeaconRegister':
        id = queue.join(frame, deliver);
        queue.heartbeat(id);
        send({ EventType: 'BeaconRegistered', BeaconID: id });
        break;
      case 'BeaconHeartbeat':
        queue.heartbeat(frame.BeaconID);
        break;
      case 'Deregister':
        queue.leave(frame.BeaconID);
        send({ EventType: 'Deregistered' });
        break;
      case 'WorkProgress':
        queue.progress(frame.WorkItemHash, frame.ProgressData);
        break;
      case 'WorkComplete':
        queue.finish(frame.WorkItemHash, { Outputs: frame.Outputs, Log: frame.Log });
        break;
      case 'WorkError':
        queue.finish(frame.WorkItemHash, { Error: frame.ErrorMessage });
        break;
    }
  });
  socket.on('error', () => socket.terminate());
  // As on a real hub, also when the name has been registered again over another socket.
  socket.on('close', () => queue.leave(id));
}
