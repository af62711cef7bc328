import { describe, expect, it, onTestFinished } from 'vitest';
import { describeTarget, openSource } from '../../controller/connectors/index.ts';
import type { PendingWrite, Target, TypedField } from '../../controller/connectors/target.ts';
import { connect } from '../../controller/mesh/client.ts';
import { syncPlan } from '../../controller/sync/plan.ts';
import { SyncRun } from '../../controller/sync/run.ts';
import { directory } from '../support/cli.ts';
import { databases } from './harness.ts';

const FIELDS: TypedField[] = [
  { target: 'k', type: 'string', key: true },
  { target: 'v', type: 'string' },
];
const ROWS = [
  ['a', 'it\'s "quoted", \\ and\non two lines'],
  ['b', null],
  ['c', ' 007 東京 🙂 '],
];
const TABLE = { connection: 'lake', table: 'made' };

async function all<T>(pages: AsyncIterable<T[]>) {
  const found: T[][] = [];
  for await (const page of pages) found.push(page);
  return found;
}

describe.each([
  ['a databeacon', TABLE, { ...TABLE, create: true }],
  ['a CSV file', { file: 'made.csv', settleSeconds: 0 }, { file: 'made.csv' }],
  ['a workbook', { file: 'made.xlsx', settleSeconds: 0 }, { file: 'made.xlsx' }],
])('%s', (_name, source, target) => {
  async function connector() {
    const { mesh, project } = await databases({});
    await project.apply([]);
    const { hub, http } = connect({ url: mesh.url });
    const stop = new AbortController();
    const connections = { lake: { beacon: 'lake-databeacon', slug: project.slug('lake') } };
    const spec = { source, target, batchSize: 2 };
    const plan = syncPlan.parse({ version: 1, mapping: 'm', worker: 'w', connections, spec });
    const run = new SyncRun(plan, {}, { hub, filesDir: directory().path, signal: stop.signal, onProgress: () => {} });
    onTestFinished(() => run.close().then(() => http.close()));

    async function openTarget() {
      const described = await describeTarget(run, plan.spec.target);
      if (!described.hasTypes) return described.open(FIELDS);
      const lacking = FIELDS.filter((field) => described.lacks(field));
      return described.open(
        FIELDS,
        lacking.map((field) => ({ field, storage: { type: 'text' } })),
      );
    }

    function write(to: Target, changes: Partial<Record<'inserts' | 'updates' | 'deletes', PendingWrite[]>>) {
      const writes = { inserts: run.spool(), updates: run.spool(), deletes: run.spool() };
      for (const kind of ['inserts', 'updates', 'deletes'] as const)
        for (const one of changes[kind] ?? []) writes[kind].push(JSON.stringify(one));
      return to.write(writes);
    }

    async function load() {
      const to = await openTarget();
      const cellsOf = ([k = null, v = null]: (string | null)[]) =>
        to.encode(new Map(Object.entries({ k, v })), undefined);
      await write(to, { inserts: ROWS.map((row) => ({ key: String(row[0]), cells: cellsOf(row) })) });
    }

    async function pages() {
      const read = await all((await openSource(run, plan.spec.source)).pages());
      return read.map((page) => page.map(({ row }) => [row.get('k'), row.get('v')]));
    }

    return { report: run.report, stop, openTarget, write, load, pages };
  }

  it('makes nothing until it is written to', async () => {
    const { openTarget, pages } = await connector();
    expect((await all((await openTarget()).pages())).flat()).toEqual([]);
    await expect(pages()).rejects.toThrow(/there is no (table|file) "?made/);
  });

  it('gives back exactly what it was given, in pages of the size that was asked for', async () => {
    const { load, pages, report } = await connector();
    await load();
    expect(report.inserted).toBe(3);
    const read = await pages();
    expect(read.flat().sort()).toEqual(ROWS);
    expect(Math.max(...read.map((page) => page.length))).toBeLessThanOrEqual(2);
  });

  it('updates and deletes rows by the ids that it gave, and leaves the others', async () => {
    const { load, openTarget, write, pages, report } = await connector();
    await load();
    const to = await openTarget();
    const ids = new Map((await all(to.pages())).flat().map(({ row, id }) => [row.get('k'), id]));
    await write(to, {
      updates: [{ key: 'b', id: ids.get('b'), cells: to.encode(new Map([['v', 'new']]), ids.get('b')) }],
      deletes: [{ key: 'a', id: ids.get('a'), cells: {} }],
    });
    expect(report).toMatchObject({ updated: 1, deleted: 1 });
    expect((await pages()).flat().sort()).toEqual([['b', 'new'], ROWS[2]]);
  });

  it('writes nothing once the run is to stop', async () => {
    const { load, openTarget, write, pages, stop } = await connector();
    await load();
    const to = await openTarget();
    stop.abort(new Error('stopped'));
    await expect(write(to, { inserts: [{ key: 'd', cells: { k: 'd' } }] })).rejects.toThrow('stopped');
    expect((await pages()).flat()).toHaveLength(3);
  });
});
