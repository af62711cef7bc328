import { join } from 'node:path';
import { doc } from '../support/manifests.ts';
import { after, atOnce, local, mapping, project, run, server, SOURCE, TARGET } from './databases.ts';
import { mebibytes, medians, meshops, node, ratio, report, start, time, until } from './measure.ts';
import { call, removeGraphs, type Mesh } from './project.ts';

const MILLION = 1_000_000;
const TRANSFORMED = {
  copyOtherColumns: true,
  sourceTransformers: [{ transformer: 'strings.uppercase', config: { inField: 'name' } }],
  fields: [
    { source: 'id', key: true },
    { target: 'amount', expression: 'amount * 2' },
    { target: 'email', lookup: { connection: 'source', table: 'city', match: { id: 'city_id' }, column: 'name' } },
  ],
};

export async function postgresLoads() {
  const pg = await server('MESH_POSTGRES');
  await pg.fill(MILLION);
  await pg.sql(
    SOURCE,
    `CREATE TABLE city (id int PRIMARY KEY, name text); INSERT INTO city SELECT n, 'City ' || n FROM generate_series(0, 999) n`,
  );
  const ends = [pg.connection(SOURCE), pg.connection(TARGET)] as const;
  const plain = local(project(...ends, mapping()));
  const pipe = `psql ${pg.url(SOURCE)} -c 'COPY t TO STDOUT' | psql ${pg.url(TARGET)} -c 'COPY t FROM STDIN'`;
  const times = await medians({
    copy: after(pg.empty, () => run('sh', '-c', pipe)),
    transformed: after(pg.empty, local(project(...ends, mapping(TRANSFORMED)))),
    load: after(pg.empty, plain),
    changed: after(pg.spoil, plain),
  });
  const against = (ours: number) => `${ratio(ours / times.copy)} the \`COPY\` pipe (${time(times.copy)})`;
  report('First load, PostgreSQL to PostgreSQL', time(times.load), against(times.load));
  report(
    'With a transformer, an expression and a lookup',
    time(times.transformed),
    `${ratio(times.transformed / times.load)} the plain load`,
  );
  report('1% changed, PostgreSQL', time(times.changed), against(times.changed));
}

export async function mariadbLoads() {
  const my = await server('MESH_MARIADB');
  const pg = await server('MESH_POSTGRES');
  await my.fill(MILLION);
  await pg.fill(1);

  const { ours, peer } = await medians({
    ours: after(pg.empty, local(project(my.connection(SOURCE), pg.connection(TARGET), mapping()))),
    peer: after(
      () => pg.renew(SOURCE),
      () => run('pgloader', my.url(SOURCE), pg.url(SOURCE)),
    ),
  });
  report('First load, MariaDB to PostgreSQL', time(ours), `${ratio(peer / ours)} as fast as pgloader (${time(peer)})`);

  const sync = local(project(my.connection(SOURCE), my.connection(TARGET), mapping({ mode: 'mirror' })));
  const tableSync = () =>
    // It exits with 2 when it has changed rows.
    run('sh', '-c', `pt-table-sync --execute ${my.dsn(SOURCE)} ${my.dsn(TARGET)} || test $? = 2`);
  await sync();
  const script = () =>
    node('--import', 'tsx', join(import.meta.dirname, 'compare-script.ts'), my.url(SOURCE), my.url(TARGET)).succeed();
  const times = await medians({
    changed: after(my.spoil, sync),
    peerChanged: after(my.spoil, tableSync),
    same: after(atOnce, sync),
    peerSame: after(atOnce, tableSync),
    // By its own clock, which leaves out its start-up.
    script: async () => Number(/"seconds":([\d.]+)/.exec(await script())?.[1]),
  });
  const against = (own: number, other: number) => `${ratio(other / own)} as fast as pt-table-sync (${time(other)})`;
  report('MariaDB to MariaDB, 1% changed', time(times.changed), against(times.changed, times.peerChanged));
  report(
    'The same with nothing changed',
    time(times.same),
    against(times.same, times.peerSame),
    `${ratio(times.same / times.script)} a bare script (${time(times.script)})`,
  );
}

/** Through the hub and on workers, so that their memory can be read. */
async function onWorkers(mesh: Mesh, path: string, names: readonly string[], kind = 'mapping') {
  const graph = `meshops.bench-drivers.${kind}.m`;
  const workers = names.map((name) => start('worker', '-f', path, '--url', mesh.url, '--name', name));
  await until(() => workers.every(({ output }) => output.text.includes('joined the hub')));
  await meshops('apply', '-f', path, '--url', mesh.url, '--yes');
  return {
    run: () => meshops('run', 'm', '-f', path, '--url', mesh.url),
    /** As a schedule starts it. */
    trigger: async () => {
      const { Status } = await call('POST', `${mesh.url}/Operation/${graph}/Trigger`, {});
      if (Status !== 'Complete') throw new Error(`the run ended ${String(Status)}`);
    },
    peak: () => Math.max(...workers.map((worker) => worker.peak())),
    async close() {
      await Promise.all(workers.map((worker) => worker.stop()));
      await removeGraphs(mesh, [graph, 'meshops.bench-drivers.ledger']);
    },
  };
}

export async function acrossSites(mesh: Mesh) {
  const pg = await server('MESH_POSTGRES');
  await pg.fill(MILLION);
  const { MESH_HUB_DATA } = process.env;
  const stored = async () => (MESH_HUB_DATA ? parseInt((await run('du', '-sb', MESH_HUB_DATA)).stdout) : NaN);
  async function loadBy(reader: string) {
    const names = [...new Set(['bench-a', reader])];
    const workers = await onWorkers(
      mesh,
      project(pg.connection(SOURCE, reader), pg.connection(TARGET), mapping()),
      names,
    );

    let grown = NaN;
    const { load } = await medians({
      async load() {
        const before = await stored();
        const taken = await after(pg.empty, workers.run)();
        grown = (await stored()) - before;
        return taken;
      },
    });
    await workers.close();
    return { load, grown };
  }
  const near = await loadBy('bench-a');
  const far = await loadBy('bench-b');
  const disk = far.grown >= 0 && `${(far.grown / 1000).toFixed(0)} KB on the hub's disk`;
  report(
    'Across sites',
    time(far.load),
    `${ratio(far.load / near.load)} the load on one worker (${time(near.load)})`,
    disk,
  );
}

export async function tenMillion(mesh: Mesh) {
  const pg = await server('MESH_POSTGRES');
  await pg.fill(MILLION);
  const workers = await onWorkers(mesh, project(pg.connection(SOURCE), pg.connection(TARGET), mapping()), ['bench-a']);
  const small = await after(pg.empty, workers.run)();
  await pg.fill(10 * MILLION);
  const large = await after(pg.empty, workers.run)();
  const changed = await after(pg.spoil, workers.run)();
  report(
    'Ten million rows, once',
    `${time(large)}, and ${time(changed)} with 1% changed`,
    `the worker's peak is ${mebibytes(workers.peak())}`,
    `${ratio(large / 10 / small)} the time for each row at a million`,
  );
  await workers.close();
}

/** `MESH_POSTGRES_SAMPLE` names a database on that server, such as Pagila, to time beside one of 300 small tables. */
export async function replications(mesh: Mesh) {
  const pg = await server('MESH_POSTGRES');
  const tables = Array.from(
    { length: 300 },
    (_, n) => `CREATE TABLE t${n} (id int PRIMARY KEY, name text, made date);
      INSERT INTO t${n} SELECT n, md5(n::text), date '2020-01-01' + n FROM generate_series(1, 100) n`,
  );
  await pg.sql(SOURCE, tables.join(';'));
  const replication = doc('Replication', 'm', {
    source: { connection: 'source' },
    target: { connection: 'target', create: true },
  });
  for (const database of [SOURCE, ...(process.env.MESH_POSTGRES_SAMPLE?.split(',') ?? [])]) {
    const renew = () => pg.renew(TARGET);
    const path = project(pg.connection(database), pg.connection(TARGET), replication);
    const worker = await onWorkers(mesh, path, ['bench-a'], 'replication');
    const { peer, ours, scheduled } = await medians({
      peer: after(renew, () => run('sh', '-c', `pg_dump ${pg.url(database)} | psql -q ${pg.url(TARGET)}`)),
      ours: after(renew, local(path)),
      scheduled: after(renew, worker.trigger),
    });
    await worker.close();
    const name = database === SOURCE ? '300 tables of 100 rows' : database;
    report(
      `Replicating ${name}`,
      time(ours),
      `${ratio(ours / peer)} \`pg_dump \\| psql\` (${time(peer)})`,
      `${time(scheduled)} on a running worker, ${ratio(scheduled / peer)}`,
    );
  }
}

export async function increments() {
  const pg = await server('MESH_POSTGRES');
  const sync = local(
    project(pg.connection(SOURCE), pg.connection(TARGET), mapping({ incremental: { column: 'created' } })),
  );
  const change = () =>
    pg.sql(SOURCE, `UPDATE t SET amount = amount + 1, created = now() AT TIME ZONE 'UTC' WHERE id = 7`);
  const times: number[] = [];
  for (const rows of [1000, MILLION]) {
    await pg.fill(rows);
    await pg.sql(SOURCE, 'CREATE INDEX ON t (created)');
    await sync();
    times.push((await medians({ one: after(change, sync) })).one);
  }
  const [small = NaN, large = NaN] = times;
  report('An incremental run, one row changed of a million', time(large), `${ratio(large / small)} that at a thousand`);
}
