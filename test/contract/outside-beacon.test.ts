import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { z } from 'zod';
import { line } from './graph.ts';
import { eventually, Row, unique, useMesh } from './mesh.ts';

const mesh = useMesh();
const Frame = z.object({ EventType: z.string(), BeaconID: z.string().optional(), WorkItem: Row.optional() });

async function connect(Capability: string, Name = unique('contract-')) {
  const socket = new WebSocket(mesh.url().replace(/^http/, 'ws'));
  onTestFinished(() => socket.terminate());
  const frames: z.infer<typeof Frame>[] = [];
  socket.on('message', (data: Buffer) => frames.push(Frame.parse(JSON.parse(data.toString()))));
  const send = (frame: Row) => socket.send(JSON.stringify(frame));
  const next = (type: string) => eventually(() => Frame.parse(frames.find(({ EventType }) => EventType === type)));

  await once(socket, 'open');
  const SettingsSchema = [
    { Name: 'Plan', DataType: 'Object' },
    { Name: 'Limit', DataType: 'Number' },
  ];
  const ActionSchemas = [{ Capability, Action: 'Run', SettingsSchema }];
  send({ Action: 'BeaconRegister', Name, Capabilities: [Capability], ActionSchemas, MaxConcurrent: 4 });
  const { BeaconID } = await next('BeaconRegistered');

  const work = async () => Row.parse((await next('WorkItem')).WorkItem);
  const answer = async (frame: Row) => send({ ...frame, WorkItemHash: (await work()).WorkItemHash });
  const gone = () => eventually(async () => expect(await beaconNames()).not.toContain(Name));
  return { Name, BeaconID, socket, send, work, answer, gone };
}

const beaconNames = async () => (await mesh.list('/Beacon')).map(({ Name }) => Name);
const graphFor = (capability: string, data: Row) => line({ hash: 'sync', type: `beacon-${capability}-run`, data });
const reaches = (run: string, expected: Row) =>
  eventually(async () => expect(await mesh.manifest(run)).toMatchObject(expected));

test('a beacon is listed until it deregisters, and its task type stays', async () => {
  const capability = unique('contract');
  const beacon = await connect(capability);
  expect(await beaconNames()).toContain(beacon.Name);
  beacon.send({ Action: 'Deregister', BeaconID: beacon.BeaconID });
  await beacon.gone();
  expect((await mesh.list('/TaskType')).map(({ Hash }) => Hash)).toContain(`beacon-${capability}-run`);
});

test('it answers a dispatch', async () => {
  const capability = unique('contract');
  const beacon = await connect(capability);
  const reply = mesh.dispatch(beacon.Name, `${capability}:Run`, { Plan: { a: 1 } });
  expect(await beacon.work()).toMatchObject({ Capability: capability, Action: 'Run', Settings: { Plan: { a: 1 } } });
  await beacon.answer({ Action: 'WorkProgress', ProgressData: { Percent: 50 } });
  await beacon.answer({ Action: 'WorkComplete', Outputs: { Rows: 3 }, Log: ['done'] });
  expect((await reply).body).toMatchObject({ Success: true, Outputs: { Rows: 3 }, Log: ['done'] });
});

test('graph work arrives with objects untouched and routing removed, and an error fails the run', async () => {
  const capability = unique('contract');
  const beacon = await connect(capability);
  const Plan = { template: '{~D:Record.Title~}' };
  const run = await mesh.begin(graphFor(capability, { Plan, Limit: '5', AffinityKey: beacon.Name, TimeoutMs: 60_000 }));
  const { WorkItemHash, Settings } = await beacon.work();
  const { QueueMetadata, ...settings } = Row.parse(Settings);
  expect(settings).toEqual({ Plan, Limit: 5 });
  expect(WorkItemHash).toContain(`wi-${run}-sync-`);
  await beacon.answer({ Action: 'WorkError', ErrorMessage: 'no luck' });
  await reaches(run, { Status: 'Failed', Errors: [{ NodeHash: 'sync', Message: 'no luck' }] });
});

test('a run waits while no such beacon is connected', async () => {
  const capability = unique('contract');
  const first = await connect(capability);
  first.socket.close();
  await first.gone();
  const run = await mesh.begin(graphFor(capability, { AffinityKey: first.Name }));
  await reaches(run, { Status: 'Waiting', WaitingTasks: { sync: {} } });
  await (await connect(capability, first.Name)).answer({ Action: 'WorkComplete', Outputs: { Rows: 1 } });
  await reaches(run, { Status: 'Complete', TaskOutputs: { sync: { Rows: 1 } } });
});

test('work is offered again when the socket closes', async () => {
  const capability = unique('contract');
  const first = await connect(capability);
  const run = await mesh.begin(graphFor(capability, { AffinityKey: first.Name }));
  const { WorkItemHash } = await first.work();
  first.socket.close();
  await first.gone();
  const second = await connect(capability);
  expect(await second.work()).toMatchObject({ WorkItemHash });
  await second.answer({ Action: 'WorkComplete', Outputs: {} });
  await reaches(run, { Status: 'Complete' });
});

const itemPath = ({ WorkItemHash }: Row, action: string) => `/Beacon/Work/${String(WorkItemHash)}/${action}`;

test('a second socket of a name gets its id, and loses it when the first closes', async () => {
  const capability = unique('contract');
  const first = await connect(capability);
  const second = await connect(capability, first.Name);
  expect(second.BeaconID).toBe(first.BeaconID);
  first.socket.close();
  await second.gone();
});

test('deleting the record first gives it a new id, and the work of the old', async () => {
  const capability = unique('contract');
  const first = await connect(capability);
  const run = await mesh.begin(graphFor(capability, { AffinityKey: first.Name }));
  expect((await mesh.call('POST', itemPath(await first.work(), 'Progress'), {})).status).toBe(200);
  await mesh.call('DELETE', `/Beacon/${String(first.BeaconID)}`);
  const second = await connect(capability, first.Name);
  first.socket.close();
  await once(first.socket, 'close');
  await second.answer({ Action: 'WorkComplete', Outputs: {} });
  await reaches(run, { Status: 'Complete' });
  expect(await beaconNames()).toContain(first.Name);
});

test('an abandoned run stays so, and its work is no longer followed once it is failed', async () => {
  const capability = unique('contract');
  const beacon = await connect(capability);
  const RunHash = await mesh.begin(graphFor(capability, { AffinityKey: beacon.Name }));
  const item = await beacon.work();
  const { WorkItemHash, OperationHash } = item;
  expect(await mesh.list('/Beacon/Work')).toContainEqual(
    expect.objectContaining({ WorkItemHash, RunHash, OperationHash, Status: 'Running' }),
  );
  await mesh.call('POST', `/Manifest/${RunHash}/Abandon`);
  await mesh.call('POST', itemPath(item, 'Error'), { ErrorMessage: 'dropped' });
  expect(await mesh.call('POST', itemPath(item, 'Progress'), {})).toMatchObject({
    status: 404,
    body: { Error: expect.stringContaining('not running') as unknown },
  });
  await reaches(RunHash, { Status: 'Abandoned' });
});
