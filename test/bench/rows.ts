import { doc, type Spec } from '../support/manifests.ts';
import { mebibytes, medians, meshops, ratio, report, RUNS, seconds, start, time, until } from './measure.ts';
import { benchProject, call, COLUMNS, GUIDTemplate, removeGraphs, TEMPLATES, type Mesh } from './project.ts';

/** A Mapping from `size` books into Copy0, with its worker; and the Data Mapper's own mapping of them into Copy1. */
async function syncOf(mesh: Mesh, size: number) {
  const project = benchProject(mesh);
  const fields = Object.keys(COLUMNS).map((column) => ({ source: column, target: column, key: column === 'ISBN' }));
  const worker = start('worker', '--url', mesh.url);
  await until(async () => JSON.stringify(await call('GET', `${mesh.url}/Beacon`)).includes('meshops-worker'));
  const path = project.write([doc('Mapping', 'sync', { ...project.ends(0), fields })]);
  await project.apply(path);
  project.sql(`INSERT INTO "Book" ("GUIDBook", "Title", "Genre", "ISBN", "Year")
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${size})
    SELECT 'book-' || i, 'The title of book number ' || i, 'Genre ' || (i % 20), '978' || (1000000000 + i), 1900 + i % 120 FROM n`);

  const MappingConfiguration = { Entity: 'Copy1', GUIDName: 'GUIDCopy1', GUIDTemplate, Mappings: TEMPLATES };
  const saved =
    mesh.mapperUrl &&
    (await call('POST', `${mesh.mapperUrl}/mapper/mappings`, {
      ...project.mapperEnds,
      TargetEntity: 'Copy1',
      MappingConfiguration,
    }));
  const id = saved && String((saved.Mapping as Spec).IDMappingConfig);

  return {
    worker,
    empty: (table: string) => project.sql(`${mesh.dataDir ? 'DELETE FROM' : 'TRUNCATE'} "${table}"`),
    change: () => project.sql('UPDATE "Book" SET "Year" = "Year" + 1 WHERE "IDBook" % 100 = 0'),
    /** Through the command, and so with its start and its check of the mesh. The run's own time comes second. */
    async ours() {
      let printed = '';
      const whole = await seconds(
        async () => (printed = await meshops('run', 'Mapping/sync', '-f', path, '--url', mesh.url, '-o', 'json')),
      );
      return { whole, run: Number(/"seconds": ([\d.]+)/.exec(printed)?.[1]) };
    },
    async peer() {
      if (!id) return NaN;
      let reply: Spec = {};
      const taken = await seconds(
        async () => (reply = await call('POST', `${String(mesh.mapperUrl)}/mapper/uv/run-mapping/${id}`, {})),
      );
      await removeGraphs(mesh, [reply.OperationHash]);
      if (reply.Success !== true) throw new Error(`the Data Mapper's run failed: ${JSON.stringify(reply)}`);
      return taken;
    },
    close: () => Promise.all([project.reset(), worker.stop()]),
  };
}

export async function syncs(mesh: Mesh, size: number) {
  const sync = await syncOf(mesh, size);
  for (const [name, before] of [
    ['First load', sync.empty],
    ['Sync with 1% changed', sync.change],
  ] as const) {
    let last = { whole: NaN, run: NaN };
    const { whole, run, peer } = await medians({
      whole: async () => (before('Copy0'), (last = await sync.ours()).whole),
      run: () => Promise.resolve(last.run),
      peer: () => (before === sync.empty && sync.empty('Copy1'), sync.peer()),
    });
    report(
      `${name}, ${size.toLocaleString('en')} rows`,
      `${time(whole)}, of which ${time(run)} on the mesh`,
      peer > 0 &&
        `${ratio(peer / whole)} faster than \`run-mapping\` (${time(peer)}), and ${ratio(peer / run)} as a scheduled run`,
    );
  }
  await sync.close();
}

export async function millionRows(mesh: Mesh) {
  const perRow = [];
  let peak = NaN;
  for (const size of [100_000, 1_000_000]) {
    const sync = await syncOf(mesh, size);
    const { run } = await medians(
      { run: async () => (sync.empty('Copy0'), (await sync.ours()).run) },
      size > 100_000 ? 1 : RUNS,
    );
    perRow.push(run / size);
    peak = sync.worker.peak();
    await sync.close();
  }
  const [small = NaN, large = NaN] = perRow;
  report(
    'First load of a million rows, once',
    time(large * 1e6),
    `the worker's peak is ${mebibytes(peak)}`,
    `${ratio(large / small)} the time for each row at 100,000`,
  );
}
