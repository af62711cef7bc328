import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { doc } from '../support/manifests.ts';
import { after, atOnce, local, mapping, project, run, server, SOURCE, TARGET } from './databases.ts';
import { medians, meshops, ratio, report, time } from './measure.ts';

const each = (length: number, text: (n: number) => string, separator = ', ') =>
  Array.from({ length }, (_, n) => text(n)).join(separator);

/** Each table has a column `v`, which the benchmark changes. */
const SHAPES = {
  '20,000 rows of 300 columns': {
    columns: `id int PRIMARY KEY, v text, ${each(298, (n) => `c${n} ${n % 2 ? 'int' : 'text'}`)}`,
    values: `n, 'v', ${each(298, (n) => (n % 2 ? `n * ${n}` : `'text ' || n`))}`,
    rows: 20_000,
  },
  '200 values of 1 MB': {
    columns: 'id int PRIMARY KEY, v text, body text',
    values: `n, 'v', (SELECT string_agg(md5((n * 40000 + m)::text), '') FROM generate_series(1, 32768) m)`,
    rows: 200,
  },
  '500,000 rows with a text key': {
    columns: 'id text PRIMARY KEY, v text, made date',
    values: `md5(n::text), 'value ' || n, date '2020-01-01' + n % 999`,
    rows: 500_000,
  },
  '500,000 rows with a key of three columns': {
    columns: 'region text, day date, line int, v text, PRIMARY KEY (region, day, line)',
    values: `'region ' || n % 7, date '2020-01-01' + n % 999, n, 'value ' || n`,
    rows: 500_000,
  },
};

export async function shapes() {
  const pg = await server('MESH_POSTGRES');
  const path = project(pg.connection(SOURCE), pg.connection(TARGET), mapping({ mode: 'mirror' }));
  const pipe = `psql ${pg.url(SOURCE)} -c 'COPY t TO STDOUT' | psql ${pg.url(TARGET)} -c 'COPY t FROM STDIN'`;
  for (const [name, { columns, values, rows }] of Object.entries(SHAPES)) {
    const table = `DROP TABLE IF EXISTS t; CREATE TABLE t (${columns})`;
    await pg.sql(TARGET, table);
    await pg.sql(SOURCE, `${table}; INSERT INTO t SELECT ${values} FROM generate_series(1, ${rows}) n; ANALYZE t`);
    const { copy, ...ours } = await medians({
      copy: after(pg.empty, () => run('sh', '-c', pipe)),
      'first load': after(pg.empty, local(path)),
      'nothing changed': after(atOnce, local(path)),
      verify: after(atOnce, () => meshops('verify', 'm', '-f', path, '--local')),
      preview: after(atOnce, () => meshops('preview', 'm', '-f', path)),
      'every row changed': after(() => pg.sql(TARGET, `UPDATE t SET v = 'old'`), local(path)),
    });
    const figures = Object.entries(ours).map(([work, took]) => `${work} ${time(took)} (${ratio(took / copy)})`);
    report(name, `the \`COPY\` pipe ${time(copy)}`, ...figures);
  }
}

export async function manyTables() {
  const pg = await server('MESH_POSTGRES');
  const { port } = pg.connection(SOURCE).config;
  for (const [tables, delayMs] of [
    [1000, 0],
    [100, 50],
  ] as const) {
    await pg.renew(SOURCE);
    for (let first = 0; first < tables; first += 100) {
      const table = (n: number) => `CREATE TABLE t${first + n} (id int PRIMARY KEY, v text);
        INSERT INTO t${first + n} SELECT n, md5(n::text) FROM generate_series(1, 100) n`;
      await pg.sql(SOURCE, each(100, table, ';'));
    }
    const reached = delayMs ? await delayed(new URL(pg.url(SOURCE)).hostname, Number(port), delayMs) : port;
    const connection = (database: string) => {
      const near = pg.connection(database);
      return { ...near, config: { ...near.config, port: reached } };
    };
    const url = (database: string) => pg.url(database).replace(`:${port}/`, `:${reached}/`);
    const replication = { source: { connection: 'source' }, target: { connection: 'target', create: true } };
    const sync = local(project(connection(SOURCE), connection(TARGET), doc('Replication', 'm', replication)));
    const renew = () => pg.renew(TARGET);
    const { peer, load, rerun } = await medians({
      peer: after(renew, () => run('sh', '-c', `pg_dump ${url(SOURCE)} | psql -q ${url(TARGET)}`)),
      load: after(renew, sync),
      rerun: after(atOnce, sync),
    });
    report(
      `${tables} tables of 100 rows${delayMs ? `, ${delayMs} ms away` : ''}`,
      `first load ${time(load)}: ${ratio(load / peer)} \`pg_dump \\| psql\` (${time(peer)})`,
      `nothing changed ${time(rerun)}`,
    );
  }
}

/** A port on loopback that leads to this one, with a round trip of so many milliseconds. */
async function delayed(host: string, port: number, roundTripMs: number) {
  const forward = (from: Socket, to: Socket) =>
    from
      .on('data', (bytes) => setTimeout(() => to.write(bytes), roundTripMs / 2))
      .on('close', () => setTimeout(() => to.end(), roundTripMs / 2))
      .on('error', () => undefined);
  const relay = createServer({ noDelay: true }, (client) => {
    const database = connect({ host, port, noDelay: true });
    forward(client, database);
    forward(database, client);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return String((relay.address() as AddressInfo).port);
}
