import { Hono } from 'hono';
import { z } from 'zod';
import { within } from '../clock.ts';
import { bodyOf } from '../server.ts';
import { messageOf, positive, Row, Text } from '../values.ts';
import type { Work, WorkQueue } from './work-queue.ts';

export const NO_BEACONS = 'No Beacon workers are registered.';

const Dispatch = z.object({
  Capability: Text,
  Action: Text,
  Settings: Row.catch({}),
  AffinityKey: Text,
  TimeoutMs: positive(300_000),
});

const FRAMES = { data: 2, result: 4, error: 5 };

function frameOf(type: number, payload: Buffer): Buffer {
  const header = Buffer.from([type, 0, 0, 0, 0]);
  header.writeUInt32BE(payload.length, 1);
  return Buffer.concat([header, payload]);
}

/** Sends work to a beacon and waits for its answer. Throws what the beacon reported, or a timeout. */
export async function dispatch(
  queue: WorkQueue,
  work: Work,
  onProgress?: (progress: Row) => void,
): Promise<{ WorkItemHash: string; Outputs: Row; Log: unknown[] }> {
  const { TimeoutMs = 30_000 } = work;
  const { hash, done } = queue.submit(work, undefined, onProgress);
  const outcome = await within(TimeoutMs, done);
  if (!outcome) {
    queue.abandon(hash);
    throw new Error(`Direct dispatch timed out after ${TimeoutMs}ms.`);
  }
  if ('Error' in outcome) throw new Error(outcome.Error);
  return { WorkItemHash: hash, Outputs: outcome.Outputs, Log: outcome.Log };
}

export function dispatchRoutes(queue: WorkQueue): Hono {
  const routes = new Hono();
  routes
    .get('/Beacon', (c) => c.json(queue.beacons(), 200, { date: new Date().toUTCString() }))
    .delete('/Beacon/:id', (c) => {
      const BeaconID = c.req.param('id');
      return queue.leave(BeaconID)
        ? c.json({ Status: 'Deregistered', BeaconID })
        : c.json({ Error: `Beacon [${BeaconID}] not found.` }, 404);
    })
    .get('/Beacon/Work', (c) => c.json(queue.unfinished()))
    .post('/Beacon/Work/:hash/Progress', async (c) => {
      const WorkItemHash = c.req.param('hash');
      return queue.progress(WorkItemHash, await bodyOf(c, Row))
        ? c.json({ Success: true, WorkItemHash })
        : c.json({ Error: `Work item [${WorkItemHash}] not found or not running.` }, 404);
    })
    .post('/Beacon/Work/:hash/Cancel', (c) => {
      const WorkItemHash = c.req.param('hash');
      queue.abandon(WorkItemHash);
      return c.json({ Success: true, WorkItemHash });
    })
    .post('/Beacon/Work/:hash/Error', async (c) => {
      const WorkItemHash = c.req.param('hash');
      const { ErrorMessage } = await bodyOf(c, z.object({ ErrorMessage: Text }));
      return queue.finish(WorkItemHash, { Error: ErrorMessage })
        ? c.json({ Status: 'Failed', WorkItemHash })
        : c.json({ Error: `BeaconCoordinator: work item [${WorkItemHash}] not found.` }, 400);
    })
    .get('/Beacon/Work/:hash/Events', (c) => {
      const [WorkItemHash, Events] = [c.req.param('hash'), queue.events(c.req.param('hash'))];
      return Events.length
        ? c.json({ WorkItemHash, Events })
        : c.json({ Error: `Work item [${WorkItemHash}] not found.` }, 404);
    })
    .post('/Beacon/Work/Dispatch', async (c) => {
      const work = await bodyOf(c, Dispatch);
      if (!work.Capability) return c.json({ Success: false, Error: 'Capability is required.' }, 400);
      if (queue.beacons().length === 0) return c.json({ Success: false, Error: NO_BEACONS }, 503);
      try {
        return c.json({ Success: true, ...(await dispatch(queue, work)) });
      } catch (error) {
        return c.json({ Success: false, Error: messageOf(error) }, 500);
      }
    })
    .post('/Beacon/Work/DispatchStream', async (c) => {
      const work = await bodyOf(c, Dispatch);
      if (queue.beacons().length === 0) return c.json({ Success: false, Error: NO_BEACONS }, 503);
      const frames: Buffer[] = [];
      const relay = ({ BinaryData }: Row): void => {
        if (typeof BinaryData === 'string') frames.push(frameOf(FRAMES.data, Buffer.from(BinaryData, 'base64')));
      };
      const last = await dispatch(queue, work, relay).then(
        (result) => frameOf(FRAMES.result, Buffer.from(JSON.stringify({ Success: true, ...result }))),
        (error: unknown) => frameOf(FRAMES.error, Buffer.from(JSON.stringify({ Error: messageOf(error) }))),
      );
      return c.body(Buffer.concat([...frames, last]), 200, { 'content-type': 'application/octet-stream' });
    });
  return routes;
}
