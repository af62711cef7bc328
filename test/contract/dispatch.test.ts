import { expect, test } from 'vitest';
import { z } from 'zod';
import { LAKE, MAPPER, Rows, unique, useMesh } from './mesh.ts';

const mesh = useMesh();

async function performer(reply: unknown) {
  const { WorkItemHash } = z.object({ WorkItemHash: z.string() }).parse(reply);
  const { body } = await mesh.call('GET', `/Beacon/Work/${WorkItemHash}/Events`);
  const completed = z
    .object({ Events: Rows })
    .parse(body)
    .Events.find(({ EventType }) => EventType === 'completed');
  return (await mesh.list('/Beacon')).find(({ BeaconID }) => BeaconID === completed?.BeaconID);
}

test('work goes to the named beacon, and its events say so', async () => {
  const { body } = await mesh.dispatch(LAKE, 'DataBeaconAccess:ListConnections');
  expect(await performer(body)).toMatchObject({ Name: LAKE, Status: 'Online' });
});

test('work for an absent beacon succeeds on another, which only the events name', async () => {
  const { status, body } = await mesh.dispatch(unique('absent-'), 'DataBeaconAccess:ListConnections');
  expect(status).toBe(200);
  expect(JSON.stringify(body)).not.toContain('bcn-');
  expect((await performer(body))?.Capabilities).toContain('DataBeaconAccess');
});

test("an unknown action runs the capability's first", async () => {
  expect(await mesh.outputs(LAKE, 'DataBeaconAccess:Nope')).toHaveProperty('Connections');
});

test('a beacon that lacks the capability succeeds with exit code -1', async () => {
  expect(await mesh.outputs(MAPPER, 'MeadowProxy:Request')).toMatchObject({ ExitCode: -1 });
});

test("a beacon's error is HTTP 500", async () => {
  expect(await mesh.dispatch(LAKE, 'DataBeaconAccess:ListTables')).toMatchObject({
    status: 500,
    body: { Success: false, Error: 'IDBeaconConnection is required' },
  });
});

test('work that no beacon can take times out', async () => {
  expect(await mesh.dispatch('', `${unique('Nobody')}:Run`, {}, 100)).toMatchObject({
    status: 500,
    body: { Success: false, Error: 'Direct dispatch timed out after 100ms.' },
  });
});

test('the task types include the built-in ones and the actions of beacons, but not start and end', async () => {
  const types = (await mesh.list('/TaskType')).map(({ Hash }) => Hash);
  const records = ['pullrecords', 'writerecords', 'clonestream', 'aggregatestream', 'joinstream'];
  const transforms = ['extract', 'unnest', 'aggregate', 'histogram', 'intersect'];
  expect(types).toEqual(
    expect.arrayContaining([
      ...['if-conditional', 'set-value', 'replace-string'],
      ...['beacon-meadowproxy-request', 'beacon-databeaconaccess-querytable'],
      ...records.map((name) => `beacon-datamapperrecords-${name}`),
      ...transforms.map((name) => `beacon-datamappertransform-${name}records`),
    ]),
  );
  expect(types).not.toContain('start');
  expect(types).not.toContain('end');
});
