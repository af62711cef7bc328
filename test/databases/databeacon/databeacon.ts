import { once } from 'node:events';
import pLimit from 'p-limit';
import { WebSocket } from 'ws';
import { z } from 'zod';
import { messageOf } from '../../../controller/sandbox/values.ts';
import { Row } from '../../contract/mesh.ts';
import { databeaconActions } from './actions.ts';

const MAX_CONCURRENT = 3;
const HEARTBEAT_MS = 10_000;

const WorkItem = z.object({ WorkItemHash: z.string(), Capability: z.string(), Action: z.string(), Settings: Row });
const Frame = z.object({ WorkItem: WorkItem.optional() });

/**
 * Joins a hub, and does to PostgreSQL and MariaDB what a stock databeacon does, faults included. It has only the
 * actions and routes that Mappings and Operations need, and fails the others. Returns the way to stop it.
 */
export async function startDatabeacon(hubUrl: string, Name: string) {
  const { capabilities, close } = databeaconActions();
  const socket = new WebSocket(hubUrl);
  const send = (frame: Row) => socket.send(JSON.stringify(frame), () => undefined);
  const limit = pLimit(MAX_CONCURRENT);

  async function perform({ WorkItemHash, Capability, Action, Settings }: z.infer<typeof WorkItem>) {
    try {
      const action = capabilities[Capability]?.[Action];
      if (!action) throw new Error(`The test databeacon has no action ${Capability}:${Action}.`);
      send({ Action: 'WorkComplete', WorkItemHash, Outputs: await action.perform(Settings), Log: [] });
    } catch (error) {
      send({ Action: 'WorkError', WorkItemHash, ErrorMessage: messageOf(error) });
    }
  }

  socket.on('message', (data: Buffer) => {
    const { WorkItem: item } = Frame.parse(JSON.parse(data.toString()));
    if (item) void limit(perform, item);
  });
  await once(socket, 'open');
  send({ Action: 'BeaconRegister', Name, Capabilities: Object.keys(capabilities), MaxConcurrent: MAX_CONCURRENT });
  const [registered] = (await once(socket, 'message')) as [Buffer];
  const { BeaconID } = Row.parse(JSON.parse(registered.toString()));
  const heartbeat = setInterval(() => send({ Action: 'BeaconHeartbeat', BeaconID }), HEARTBEAT_MS);

  return async () => {
    clearInterval(heartbeat);
    socket.terminate();
    await close();
  };
}
