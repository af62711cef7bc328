import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { runSeed } from '../../controller/sandbox/index.ts';
import { Rows, type Row } from '../contract/mesh.ts';
import { directory, meshops } from '../support/cli.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { runOn, startWorker } from '../worker/harness.ts';

/*
 * The folder 0.1.0 holds what that release stored in its own sandbox, and is never edited: its example with two more
 * Mappings, applied and run. One book and one author were then deleted and mirrored, so Publication and Writer each have
 * a soft-deleted row. Writer and Outlet each have a row twice, as after an insert that a hub delivered again.
 */
const RELEASED = join(import.meta.dirname, '0.1.0');
const RELEASED_URL = 'http://127.0.0.1:54399';
const read = (...path: string[]) => readFileSync(join(RELEASED, ...path), 'utf8');

const RUNNABLE = [
  'Mapping/publications',
  'Batch/nightly',
  ...['editions', 'authors', 'prices-by-genre', 'books-by-century', 'latest-books', 'catalogue'].map(
    (name) => `Operation/${name}`,
  ),
];

async function releasedMesh() {
  const { path: dataDir } = directory();
  for (const file of readdirSync(join(RELEASED, 'mesh')).filter((name) => name.endsWith('.sql')))
    runSeed(join(dataDir, `${file}ite`), read('mesh', file));
  const mesh = await sandboxMesh({ dataDir });
  for (const { TargetHash, Parameters, Active } of Rows.parse(JSON.parse(read('mesh', 'schedules.json')))) {
    const { body } = await mesh.call('POST', '/Schedule/Operation', {
      Hash: TargetHash,
      ScheduleType: 'cron',
      Parameters,
    });
    if (Active) await mesh.call('GET', `/Schedule/Start/${z.object({ GUID: z.string() }).parse(body).GUID}`);
  }
  await startWorker({ url: mesh.url }).joined;

  const lake = (sql: string) => mesh.sql('lake-databeacon', 'lake', sql);
  const cli = (folder: string, ...args: string[]) => meshops([...args, '-f', folder, '--var', `hub=${mesh.url}`]);
  return {
    ...mesh,
    lake,
    cli,
    meshops: (...args: string[]) => cli(join(RELEASED, 'manifests'), ...args),
    schedules: async () =>
      (await mesh.list('/Schedule')).map(({ GUID, TargetHash, Parameters, Active }) => [
        GUID,
        TargetHash,
        Parameters,
        Active,
      ]),
    /** Every row of the lake, without the times at which it was written. */
    async tables() {
      const all: Record<string, Row[]> = {};
      for (const { name } of await lake(
        `SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'`,
      )) {
        const rows = await lake(`SELECT * FROM "${String(name)}" ORDER BY 1`);
        all[String(name)] = rows.map(({ CreateDate, UpdateDate, ...row }) => row);
      }
      return all;
    },
  };
}

describe('a mesh that 0.1.0 has written to', () => {
  it('has its graphs run by the new worker before anything is applied', async () => {
    const mesh = await releasedMesh();
    const before = await mesh.tables();
    expect(await runOn(mesh.url, 'meshops.bookstore.mapping.publications')).toMatchObject({
      status: 'Complete',
      unchanged: 9,
    });
    expect(await mesh.tables()).toEqual(before);
  });

  it('is taken over with its graphs, schedules, rows and ids', async () => {
    const mesh = await releasedMesh();
    const hashes = async () => (await mesh.list('/Operation')).map(({ Hash }) => Hash).sort();
    const state = async () => [await hashes(), await mesh.schedules(), await mesh.tables()];
    const before = await state();

    expect(await mesh.meshops('apply', '--yes')).toMatchObject({ code: 0 });
    expect(await state()).toEqual(before);
    expect((await mesh.meshops('plan', '--exit-code')).code).toBe(0);

    for (const name of RUNNABLE) expect(await mesh.meshops('run', name), name).toMatchObject({ code: 0 });
    expect(await state()).toEqual(before);
  });

  it('brings a soft-deleted row back under its id, and deletes a copy only in a mirror', async () => {
    const mesh = await releasedMesh();
    const { path } = directory();
    cpSync(join(RELEASED, 'manifests'), path, { recursive: true });
    writeFileSync(join(path, 'stores.yaml'), read('manifests', 'stores.yaml').replace('suspend: true', ''));
    runSeed(
      join(mesh.sandbox.dataDir, 'shop.sqlite'),
      `INSERT INTO Author (Name, Country) VALUES ('Mary Shelley', 'GB')`,
    );
    await mesh.cli(path, 'apply', '--yes');

    expect(await mesh.cli(path, 'run', 'Mapping/writers')).toMatchObject({ code: 0 });
    const live = await mesh.lake('SELECT IDWriter FROM Writer WHERE Deleted = 0 ORDER BY 1');
    expect(live.map(({ IDWriter }) => IDWriter)).toEqual([1, 2, 3, 4, 5, 6]);

    const { Outlet: before } = await mesh.tables();
    const upsert = await mesh.cli(path, 'run', 'Mapping/stores');
    expect(upsert.code).toBe(1);
    expect(upsert.stdout).toContain('Old Town');
    expect((await mesh.tables()).Outlet).toEqual(before);
  });

  it('takes a plan that 0.1.0 saved', async () => {
    const mesh = await releasedMesh();
    const saved = directory({ 'plan.json': read('archive-plan.json').replace(RELEASED_URL, mesh.url) });
    const applied = await mesh.cli(join(RELEASED, 'archive'), 'apply', '--plan', join(saved.path, 'plan.json'));
    expect(applied).toMatchObject({ code: 0 });
    expect(await mesh.sql('lake-databeacon', 'archive', 'SELECT Subject FROM Letter')).toEqual([]);
  });
});
