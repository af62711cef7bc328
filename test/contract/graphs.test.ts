import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { openDatabase } from './database.ts';
import { line, type Step } from './graph.ts';
import { eventually, LAKE, useMesh } from './mesh.ts';

const mesh = useMesh();
const stored = async (hash: string) => (await mesh.call('GET', `/Operation/${hash}`)).body;
const mark: Step = { hash: 'mark', type: 'set-value', data: { ToAddress: 'Operation.marked', Value: 'yes' } };

describe('stored graphs', () => {
  test('a write merges at the top level, but leaving out Graph erases it', async () => {
    const Hash = await mesh.save({ Description: 'first', Labels: { a: 1 }, Graph: line() });
    await mesh.save({ Hash, Labels: { b: 2 } });
    const operation = await stored(Hash);
    expect(operation).toMatchObject({ Description: 'first', Graph: { Nodes: [] } });
    expect(operation).toHaveProperty('Labels', { b: 2 });
  });

  test("a run copies each node's Data into Settings", async () => {
    const hash = await mesh.save({ Graph: line(mark) });
    expect(await stored(hash)).not.toHaveProperty('Graph.Nodes.1.Settings');
    await mesh.call('POST', `/Operation/${hash}/Trigger`, {});
    expect(await stored(hash)).toHaveProperty('Graph.Nodes.1.Settings', mark.data);
  });

  test('a deleted graph is gone', async () => {
    const Hash = await mesh.save({ Graph: line() });
    expect(await mesh.list('/Operation')).toContainEqual(expect.objectContaining({ Hash }));
    await mesh.call('DELETE', `/Operation/${Hash}`);
    expect(await mesh.call('GET', `/Operation/${Hash}`)).toMatchObject({ status: 404 });
  });
});

describe('runs', () => {
  test('an asynchronous run is followed through its manifest', async () => {
    const Hash = await mesh.begin(line(mark));
    await eventually(async () =>
      expect(await mesh.manifest(Hash)).toMatchObject({ Status: 'Complete', OperationState: { marked: 'yes' } }),
    );
    expect(await mesh.list('/Manifest')).toContainEqual(expect.objectContaining({ Hash, ErrorCount: 0 }));
  });

  test('an unknown node type stops the run, which ends Complete', async () => {
    const run = await mesh.run(line({ hash: 'odd', type: 'no-such-type' }, mark));
    expect([run.Status, run.TaskOutputs]).toEqual(['Complete', {}]);
  });

  test("a beacon's error fails the run", async () => {
    const data = { AffinityKey: LAKE, IDBeaconConnection: 99_999, SQL: 'SELECT 1' };
    expect(await mesh.run(line({ hash: 'count', type: 'beacon-databeaconaccess-querytable', data }))).toMatchObject({
      Status: 'Failed',
      Errors: [{ NodeHash: 'count', Message: 'Connection is not live.' }],
      TaskOutputs: { count: { ExitCode: -1, _BeaconError: true } },
    });
  });

  test.each([
    ['>', 2, 'Failed'],
    ['>', 3, 'Complete'],
    ['==', '3', 'Failed'],
    ['===', '3', 'Complete'],
    ['!=', '{~D:Record.Operation.expected~}', 'Complete'],
    ['truthy', undefined, 'Failed'],
  ])('a guard on 3 %s %s ends %s', async (Operator, CompareValue, Status) => {
    const { id } = await openDatabase(mesh);
    const query = { AffinityKey: LAKE, IDBeaconConnection: id, SQL: 'SELECT 3 AS n' };
    const condition = { DataAddress: 'TaskOutput.count.Rows[0].n', Operator, CompareValue };
    const graph = line(
      { hash: 'count', type: 'beacon-databeaconaccess-querytable', data: query },
      { hash: 'check', type: 'if-conditional', data: condition, port: 'True' },
      { hash: 'too-many', type: 'set-value' },
    );
    const Errors = Status === 'Failed' ? [{ NodeHash: 'too-many', Message: 'No ToAddress specified.' }] : [];
    expect(await mesh.run(graph, { expected: 3 })).toMatchObject({ Status, Errors });
  });

  test.each([
    [`'Operation.ok' AS pass`, 'Complete'],
    ['NULL AS pass', 'Failed'],
    [`'Operation.ok' AS other`, 'Failed'],
  ])('a gate on %s ends %s, with no end node', async (selected, Status) => {
    const { id } = await openDatabase(mesh);
    const query = { AffinityKey: LAKE, IDBeaconConnection: id, SQL: `SELECT ${selected}` };
    const { Nodes, Connections } = line(
      { hash: 'check', type: 'beacon-databeaconaccess-querytable', data: query },
      { hash: 'gate', type: 'set-value', data: { ToAddress: '{~D:Record.TaskOutput.check.Rows[0].pass~}' } },
      { hash: 'write', type: 'beacon-databeaconaccess-querytable', data: query },
    );
    const run = await mesh.run({ Nodes: Nodes.slice(0, -1), Connections: Connections.slice(0, -1) });
    expect(run).toMatchObject({ Status, Errors: Status === 'Failed' ? [{ NodeHash: 'gate' }] : [] });
    expect('write' in run.TaskOutputs).toBe(Status === 'Complete');
  });

  test('a whole reference keeps its type, and other text is rendered, wired-in text included', async () => {
    const set = (hash: string, Value?: unknown) => ({
      hash,
      type: 'set-value',
      data: { ToAddress: 'Global.x', Value },
    });
    const graph = line(
      set('whole', '{~D:Record.Operation.list~}'),
      set('text', '{~D:Record.Operation.list[1]~} and {~D:Record.Operation.none:nothing~}!'),
      set('nested', { kept: '{~D:Record.x~}' }),
      set('data', '{~D:Record.Operation.tag~}'),
      { ...set('wired'), inputs: { Value: 'data.WrittenValue' } },
    );
    const { TaskOutputs } = await mesh.run(graph, { list: [1, 2], tag: 'a{~D:Record.x~}b' });
    expect(Object.values(TaskOutputs).map(({ WrittenValue }) => WrittenValue)).toEqual([
      [1, 2],
      '2 and nothing!',
      { kept: '{~D:Record.x~}' },
      'a{~D:Record.x~}b',
      'ab',
    ]);
  });

  test.each([
    [{ SearchString: '\\uFFFD|\\.', UseRegex: true, ReplaceString: '[$&]' }, 'a[.]b[\uFFFD]', 2],
    [{ SearchString: '.', ReplaceString: '$&' }, 'a$&b\uFFFD', 1],
  ])('replace-string with %j', async (settings, ReplacedString, ReplacementCount) => {
    const data = { InputString: 'a.b\uFFFD', ...settings };
    const run = await mesh.run(line({ hash: 'scan', type: 'replace-string', data, port: 'ReplaceComplete' }, mark));
    expect(run.TaskOutputs).toMatchObject({ scan: { ReplacedString, ReplacementCount }, mark: {} });
  });
});

describe('schedules', () => {
  async function schedule(Hash: string, Parameters: string) {
    const { body } = await mesh.call('POST', '/Schedule/Operation', { Hash, ScheduleType: 'cron', Parameters });
    return z.object({ GUID: z.string(), Active: z.boolean() }).parse(body);
  }
  const entries = async (hash: string) => (await mesh.list('/Schedule')).filter((entry) => entry.TargetHash === hash);
  const runs = async (hash: string) => (await mesh.list('/Manifest')).filter((run) => run.OperationHash === hash);

  test('only an entry that is started fires', async () => {
    const save = () => mesh.save({ Graph: line() });
    const [idle, stopped, started] = [await save(), await save(), await save()];
    expect(await schedule(idle, '* * * * * *')).toMatchObject({ Active: false });
    const { GUID } = await schedule(stopped, '* * * * * *');
    await mesh.call('GET', `/Schedule/Start/${GUID}`);
    await mesh.call('GET', `/Schedule/Stop/${GUID}`);
    const before = (await runs(stopped)).length;
    await mesh.call('GET', `/Schedule/Start/${(await schedule(started, '* * * * * *')).GUID}`);

    await eventually(async () => expect((await runs(started)).length).toBeGreaterThan(1));
    expect(await runs(idle)).toEqual([]);
    expect(await runs(stopped)).toHaveLength(before);
  });

  test('nothing is checked, and an entry outlives its graph', async () => {
    const hash = await mesh.save({ Graph: line() });
    await schedule(hash, 'not a cron');
    await mesh.call('GET', `/Schedule/Start/${(await schedule(hash, 'not a cron')).GUID}`);
    await mesh.call('DELETE', `/Operation/${hash}`);
    expect(await entries(hash)).toMatchObject([{ Active: false }, { Active: true, CronExpression: 'not a cron' }]);
  });
});
