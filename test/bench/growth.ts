import { meshClient, Rows } from '../contract/mesh.ts';
import { doc, table, type Doc } from '../support/manifests.ts';
import { controller, folder, medians, meshops, report, seconds, time, until } from './measure.ts';
import { benchProject, COLUMNS, range, type Mesh } from './project.ts';
import { record } from './replay.ts';

const FAR_MS = 50;

type Works = Record<string, () => Promise<unknown>>;

/** Times the same works at two sizes. `prepare` gives them, and then what cleans up after them. */
async function atSizes(unit: string, sizes: number[], prepare: (size: number) => Promise<[Works, Works[string]?]>) {
  const found: Record<string, number>[] = [];
  for (const size of sizes) {
    const [works, cleanUp] = await prepare(size);
    const timed = Object.entries(works).map(([name, work]) => [name, () => seconds(work)] as const);
    found.push(await medians(Object.fromEntries(timed)));
    await cleanUp?.();
  }
  const counts = sizes.map((size) => size.toLocaleString('en')).join(' and ');
  for (const name of Object.keys(found[0] ?? {}))
    report(`${name}, ${counts} ${unit}`, ...found.map((times) => time(times[name] ?? NaN)));
}

const plans = (mesh: Mesh, path: string) => ({
  '`plan`': () => meshops('plan', '-f', path, '--url', mesh.url),
  '`plan` with the hub 50 ms away': () => record(mesh.url, (url) => meshops('plan', '-f', path, '--url', url), FAR_MS),
});

export function commands(mesh: Mesh) {
  return atSizes('Operations', [100, 1000], async (size) => {
    const project = benchProject(mesh);
    const path = project.write(range(size, project.operation));
    await project.apply(path);
    const idle = controller('-f', path, '--url', mesh.url, '--interval', '1h');
    await until(() => idle.passes().length);
    const get = (route: string) => async () => (await fetch((await idle.url()) + route)).text();
    const works = {
      ...plans(mesh, path),
      '`status`': () => meshops('status', '-f', path, '--url', mesh.url),
      '`/metrics`': get('/metrics'),
      "The page's view of a mesh": get('/api/meshes/default'),
      "The page's lineage": get('/api/meshes/default/lineage'),
    };
    return [works, () => idle.stop().then(project.reset)];
  });
}

export function exporting(mesh: Mesh) {
  const hub = meshClient(() => mesh.url);
  const configs = (Method: string, path: string, body?: unknown) =>
    hub.outputs('configs-databeacon', 'MeadowProxy:Request', {
      Method,
      Path: `/1.0/platform-configs/OperationConfig${path}`,
      Body: JSON.stringify(body),
    });
  return atSizes('Operations', [100, 1000], async (size) => {
    const project = benchProject(mesh);
    await project.apply(project.write([project.operation(size)]));
    const rows = range(size, (n) => project.mapperRow(project.name, n)).map((row) => ({
      ...row,
      OperationConfiguration: JSON.stringify(row.OperationConfiguration),
    }));
    const made = Rows.parse(JSON.parse(String((await configs('POST', 's', rows)).Body)));
    const cleanUp = async () => {
      for (const { IDOperationConfig } of made) await configs('DELETE', `/${String(IDOperationConfig)}`);
      await project.reset();
    };
    return [
      { '`export`': () => meshops('export', '--url', mesh.url, '--project', 'copy', '--out', folder()) },
      cleanUp,
    ];
  });
}

export function tables(mesh: Mesh) {
  return atSizes('tables', [20, 200], async (size) => {
    const project = benchProject(mesh);
    const names = range(size, (n) => `Table${n}`);
    const path = project.write([
      doc('Schema', 'many', { connection: 'lake', tables: names.map((name) => table(name, COLUMNS)) }),
      ...names.map((name, n) => project.operation(n, { target: { connection: 'lake', table: name } })),
    ]);
    await project.apply(path);
    return [plans(mesh, path), project.reset];
  });
}

function csvOf(rows: number, columns: number) {
  const line = (cell: (column: number) => string) => `${range(columns, cell).join()}\n`;
  return line((column) => `C${column}`) + range(rows, (row) => line((column) => `value ${row} ${column}`)).join('');
}

const copy = (name: string, source: object, target: object): Doc =>
  doc('Mapping', name, { source, target, fields: [{ source: 'C0', key: true }], copyOtherColumns: true });

/** Each file is compared with an equal one, which leaves the mesh out of the time. */
export async function files(mesh: Mesh) {
  const project = benchProject(mesh);
  const path = project.write(
    ['csv', 'xlsx'].flatMap((type) => [
      copy(`make-${type}`, { file: 'in.csv' }, { file: `a.${type}` }),
      copy(type, { file: `a.${type}` }, { file: `b.${type}` }),
    ]),
  );
  for (const [columns, sizes] of [
    [5, [10_000, 100_000]],
    [200, [250, 2500]],
  ] as const) {
    await atSizes(`rows of ${columns} columns`, [...sizes], async (size) => {
      const where = ['-f', path, '--url', mesh.url, '--files-dir', folder({ 'in.csv': csvOf(size, columns) })];
      const run = (name: string) => () => meshops('run', name, '--local', ...where);
      for (const name of ['make-csv', 'csv', 'make-xlsx', 'xlsx']) await run(name)();
      return [{ 'Comparing two CSV files': run('csv'), 'Comparing two workbooks': run('xlsx') }];
    });
  }
}

export function tests(mesh: Mesh) {
  return atSizes('rows', [100, 10_000], (size) => {
    const project = benchProject({ url: `${mesh.url}/unused` });
    const rows = range(size, (n) => ({ Title: `Book ${n}`, Year: n }));
    const given = [{ connection: 'shop', table: 'Book', rows }];
    const test = doc('Test', 'copy', { given, expect: [{ connection: 'lake', table: 'Copy0', rows }] });
    const path = project.write([project.operation(0), test]);
    return Promise.resolve([{ '`test`': () => meshops('test', '-f', path) }]);
  });
}
