import { expect, it, onTestFinished } from 'vitest';
import type { RunContext } from '../../controller/connectors/connector.ts';
import { describeTarget, openSource } from '../../controller/connectors/index.ts';
import type { PendingWrite, Target, TypedField } from '../../controller/connectors/target.ts';
import { cellsOfLine, lineOf } from '../../controller/rows/lines.ts';
import type { RunnablePlan } from '../../controller/sync/plan.ts';
import { SyncRun } from '../../controller/sync/run.ts';
import { aloneIn, directPlan, type Openable } from './driver-harness.ts';

const FIELDS: TypedField[] = [
  { target: 'k', type: 'string', key: true },
  { target: 'v', type: 'string' },
];
const ROWS = [
  ['a', 'it\'s "quoted", \\ and\non two lines'],
  ['b', null],
  ['c', ' 007 東京 🙂 '],
];
export const TABLE = { connection: 'lake', table: 'made' };

/** A plan whose source is its own target, with a `batchSize` of 2, and where its runs take place. */
type Setting = () => Promise<{ plan: RunnablePlan; context: Omit<RunContext, 'signal'> }>;
type Changes = Partial<Record<'inserts' | 'updates' | 'deletes', PendingWrite[]>> & { insertLines?: string[] };

async function all<T>(pages: AsyncIterable<T[]> | undefined) {
  const found: T[][] = [];
  for await (const page of pages ?? []) found.push(page);
  return found;
}

async function connector(setting: Setting) {
  const { plan, context } = await setting();

  function begin() {
    const stop = new AbortController();
    const run = new SyncRun(plan, {}, { ...context, signal: stop.signal });
    onTestFinished(() => run.close());
    return { run, stop };
  }

  /** In a run of its own. */
  async function openTarget() {
    const { run, stop } = begin();
    const described = await describeTarget(run, plan.spec.target);
    const design = described.hasTypes ? described.design : undefined;
    const lacking = design && !design.shape.existing ? FIELDS : [];
    const added = lacking.flatMap((field) => (design ? [{ field, storage: design.storageFor(field, FIELDS) }] : []));
    const to: Target = await described.open(FIELDS, added);

    function stage({ insertLines, ...changes }: Changes) {
      const writes = { inserts: run.spool(), updates: run.spool(), deletes: run.spool() };
      for (const kind of ['inserts', 'updates', 'deletes'] as const)
        for (const one of changes[kind] ?? []) writes[kind].push(JSON.stringify(one));
      return to.write({ ...writes, insertLines: insertLines && [insertLines] });
    }

    async function write(changes: Changes) {
      try {
        await stage(changes);
        await run.sessions.commit();
      } finally {
        await run.close();
      }
      return run.report;
    }

    return { to, run, stop, stage, write };
  }

  async function load() {
    const { to, write } = await openTarget();
    const cellsOf = ([k = null, v = null]: (string | null)[]) =>
      to.encode(new Map(Object.entries({ k, v })), undefined);
    return write({ inserts: ROWS.map((row) => ({ key: String(row[0]), cells: cellsOf(row) })) });
  }

  async function source() {
    const { run } = begin();
    return { from: await openSource(run, plan.spec.source), run };
  }

  async function pages() {
    const { from, run } = await source();
    const read = await all(from.pages()).finally(() => run.close());
    return read.map((page) => page.map(({ row }) => [row.get('k'), row.get('v')]));
  }

  return { openTarget, load, source, pages };
}

/** What every connector must do. */
export function connectorSuite(setting: Setting) {
  it('makes nothing until it is written to', async () => {
    const { openTarget, pages } = await connector(setting);
    expect((await all((await openTarget()).to.pages())).flat()).toEqual([]);
    await expect(pages()).rejects.toThrow(/there is no (table|collection|file) "?made/);
  });

  it('gives back exactly what it was given, in pages of the size that was asked for', async () => {
    const { load, pages } = await connector(setting);
    expect(await load()).toMatchObject({ inserted: 3 });
    const read = await pages();
    expect(read.flat().sort()).toEqual(ROWS);
    expect(Math.max(...read.map((page) => page.length))).toBeLessThanOrEqual(2);
  });

  it('updates and deletes rows by the ids that it gave, and leaves the others', async () => {
    const { load, openTarget, pages } = await connector(setting);
    await load();
    const { to, write } = await openTarget();
    const ids = new Map((await all(to.pages())).flat().map(({ row, id }) => [row.get('k'), id]));
    const report = await write({
      updates: [{ key: 'b', id: ids.get('b'), cells: to.encode(new Map([['v', 'new']]), ids.get('b')) }],
      deletes: [{ key: 'a', id: ids.get('a'), cells: {} }],
    });
    expect(report).toMatchObject({ updated: 1, deleted: 1 });
    expect((await pages()).flat().sort()).toEqual([['b', 'new'], ROWS[2]]);
  });

  it('writes nothing once the run is to stop', async () => {
    const { load, openTarget, pages } = await connector(setting);
    await load();
    const { write, stop } = await openTarget();
    stop.abort(new Error('stopped'));
    await expect(write({ inserts: [{ key: 'd', cells: { k: 'd' } }] })).rejects.toThrow('stopped');
    expect((await pages()).flat()).toHaveLength(3);
  });
}

/** That, and what a connector with lines and transactions must do too. */
export function driverSuite(newDatabase: () => Openable | Promise<Openable>) {
  const setting: Setting = async () => {
    const spec = { source: TABLE, target: { ...TABLE, create: true }, batchSize: 2 };
    return { plan: directPlan({ lake: await newDatabase() }, spec), context: aloneIn(new AbortController().signal) };
  };
  connectorSuite(setting);

  it('gives the same rows as lines, with the columns that were asked for, and knows its key', async () => {
    const { load, source } = await connector(setting);
    await load();
    const { from } = await source();
    expect(from).toMatchObject({ isSnapshot: true, uniqueKeys: [['k']] });
    const lines = (await all(from.lines?.(['v', 'k']))).flat();
    expect(lines.map(cellsOfLine)).toEqual(ROWS.map(([k, v]) => [v, k]));
  });

  it('takes rows in bulk, and gives lines that are their ids', async () => {
    const { openTarget, pages } = await connector(setting);
    const first = await openTarget();
    expect(await first.to.bulk?.isEmpty()).toBe(true);
    expect(() => first.to.bulk?.encode([null, 'no key'])).toThrow('is null');
    const insertLines = ROWS.map((row) => String(first.to.bulk?.encode(row)));
    expect(await first.write({ insertLines })).toMatchObject({ inserted: 3 });

    const { to, write } = await openTarget();
    expect(await to.bulk?.isEmpty()).toBe(false);
    const lines = (await all(to.bulk?.lines?.())).flat();
    expect(lines).toEqual(ROWS.map(lineOf));
    await write({ deletes: [{ key: 'a', id: lines[0], cells: {} }] });
    expect((await pages()).flat()).toEqual(ROWS.slice(1));
  });

  it.each([true, false])(
    'shows nobody its writes before the commit, and keeps them only with one: %s',
    async (commits) => {
      const { load, openTarget, pages } = await connector(setting);
      await load();
      const { to, run, stage } = await openTarget();
      await all(to.pages());
      await stage({ inserts: [{ key: 'd', cells: { k: 'd' } }] });
      await run.sessions.flush();
      expect(run.report.inserted).toBe(1);
      expect((await pages()).flat()).toEqual(ROWS);

      if (commits) await run.sessions.commit();
      await run.close();
      expect(run.report.inserted).toBe(Number(commits));
      expect((await pages()).flat()).toEqual(commits ? [...ROWS, ['d', null]] : ROWS);
    },
  );
}
