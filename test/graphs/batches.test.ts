import { expect, it, onTestFinished } from 'vitest';
import { outcomeOf } from '../../controller/graphs/outcome.ts';
import type { Resource } from '../../controller/kinds/kind.ts';
import { dependentsAmong } from '../../controller/kinds/step-dependencies.ts';
import { connect } from '../../controller/mesh/client.ts';
import { listRuns, readRun } from '../../controller/mesh/runs.ts';
import { runResource } from '../../controller/running/run-on-hub.ts';
import { doc, load, of, type Doc, type Spec } from '../support/manifests.ts';
import { anyMesh, eventually } from '../support/mesh.ts';
import { shopOn, table } from '../support/shop.ts';
import { startWorker } from '../worker/harness.ts';

const BOOK = { Title: 'string', Genre: 'string', Year: 'integer' };
const lake = (name: string) => ({ connection: 'lake', table: name });

async function library() {
  const mesh = await anyMesh();
  const shop = shopOn(mesh, { lake: ['A', 'B', 'C', 'D', 'E', 'F'].map((name) => table(name, BOOK)) });
  const worker = `${shop.name}-worker`;
  await startWorker({ url: mesh.url }, worker).joined;
  const site = doc('Mesh', 'main', { url: mesh.url, workers: [worker] });
  await shop.apply([site, shop.connection('shop', { endpoints: ['Book'] })]);
  await shop.insert('shop', 'Book', [{ Title: 'Dune', Genre: 'SF', Year: 1965 }]);
  const { hub, http } = connect({ url: mesh.url });
  onTestFinished(() => http.close());

  const scopeOf = (docs: readonly Doc[]) => {
    const { project, messages } = load({ 'all.yaml': shop.yaml([site, ...docs]) }, {});
    if (!project?.meshes[0]) throw new Error(messages.join('\n'));
    return project.meshes[0];
  };
  return {
    ...{ mesh, shop, hub, scopeOf },
    apply: (docs: readonly Doc[]) => shop.apply([site, ...docs]),
    copy: (name: string, target: string, spec: Spec = {}) =>
      doc('Mapping', name, {
        source: { connection: 'shop', table: 'Book' },
        target: lake(target),
        fields: [{ source: 'Title', key: true }],
        ...spec,
      }),
    titles: async (...tables: string[]) =>
      Promise.all(tables.map(async (name) => (await shop.rows(name, 'Title')).join())),
    /** Makes the Operation's query one that its database refuses, as a column that was renamed would. */
    spoilQuery: async (batch: string, step: number) => {
      const graph = (await mesh.list('/Operation')).find(({ Hash }) => Hash === shop.hash(batch));
      const spoilt = JSON.stringify(graph).replace(
        new RegExp(`("Hash":"step${step}-read-source-eo".*?"SQL":")`),
        '$1SELECT missing FROM nowhere; ',
      );
      await mesh.call('POST', '/Operation', JSON.parse(spoilt) as Spec);
    },
  };
}

const BAD_YEAR = {
  fields: [
    { source: 'Title', key: true },
    { source: 'Genre', target: 'Year' },
  ],
};
const SHORT_GUID = { config: { GUIDTemplate: of('IDBook'), Projection: { Title: of('Title') } } };

it('a Batch that stops names the step that failed and those that it did not run', async () => {
  const { apply, copy, titles, shop } = await library();
  await apply([
    copy('a', 'A'),
    copy('b', 'B', BAD_YEAR),
    copy('c', 'C'),
    doc('Batch', 'all', { steps: ['Mapping/a', 'Mapping/b', 'Mapping/c'] }),
  ]);
  const { status, reason, steps } = await shop.run('Batch/all');
  expect([status, reason]).toEqual(['Failed', expect.stringMatching(/^Mapping\/b: 1 row .*; skipped: Mapping\/c$/)]);
  expect(steps).toMatchObject([
    { resource: 'Mapping/a', status: 'Complete', rows: { inserted: 1 } },
    { resource: 'Mapping/b', status: 'Failed', rows: { rejected: 1 } },
    { resource: 'Mapping/c', status: 'Not run' },
  ]);
  expect(await titles('A', 'B', 'C')).toEqual(['Dune', '', '']);
});

it('under cron, continueOnFailure skips only what depends on a failed step', async () => {
  const { apply, copy, titles, shop, hub } = await library();
  const steps = ['Mapping/a', 'Mapping/b', 'Mapping/c', 'Operation/d', 'Mapping/e'];
  await apply([
    copy('a', 'A', BAD_YEAR),
    copy('b', 'B', { source: lake('A') }),
    copy('c', 'C', { dependsOn: ['Mapping/b'] }),
    shop.operation('d', { target: lake('D'), ...SHORT_GUID }),
    copy('e', 'E'),
    doc('Batch', 'all', { steps, continueOnFailure: true, schedule: '*/2 * * * * *' }),
  ]);
  const outcome = await eventually(async () => {
    const run = (await listRuns(hub)).find(({ OperationHash }) => OperationHash === shop.hash('Batch/all'));
    expect(run?.Status).toBe('Failed');
    return outcomeOf(await readRun(hub, String(run?.Hash)));
  });
  expect(outcome.steps?.map(({ status }) => status)).toEqual(['Failed', 'Skipped', 'Skipped', 'Failed', 'Complete']);
  expect(outcome.reason).toMatch(
    /^Mapping\/a: 1 row .*; Operation\/d: the mesh replaces a GUID.*; skipped: Mapping\/b, Mapping\/c$/,
  );
  expect(await titles('A', 'B', 'C', 'D', 'E')).toEqual(['', '', '', '', 'Dune']);
});

it('with continueOnFailure and no failure, every step runs and the Batch completes', async () => {
  const { apply, copy, titles, shop } = await library();
  const steps = ['Operation/a', 'Mapping/b'];
  await apply([
    shop.operation('a', { target: lake('A') }),
    copy('b', 'B', { source: lake('A') }),
    doc('Batch', 'all', { steps, continueOnFailure: true }),
  ]);
  expect(await shop.run('Batch/all')).toMatchObject({ status: 'Complete', reason: undefined });
  expect(await titles('A', 'B')).toEqual(['Dune', 'Dune']);
});

it("goes on past beacons' errors, with the run's binds, and repeats no step", async () => {
  const { apply, copy, titles, shop, hub, scopeOf, spoilQuery } = await library();
  const query = {
    connection: 'shop',
    query: 'SELECT "Title" FROM "Book" WHERE "Genre" = :genre',
    binds: { genre: '' },
  };
  const docs = [
    copy('a', 'A'),
    shop.operation('b', { target: lake('B') }),
    copy('c', 'C', { source: lake('B') }),
    shop.operation('d', { target: lake('D') }),
    copy('e', 'E', { source: query }),
    shop.operation('f', { target: lake('F') }),
    doc('Batch', 'all', { steps: ['Mapping/a', 'b', 'Mapping/c', 'd', 'Mapping/e', 'f'], continueOnFailure: true }),
  ];
  await apply(docs);
  await spoilQuery('Batch/all', 2);
  await spoilQuery('Batch/all', 4);

  const report = await runResource(hub, scopeOf(docs), 'Batch/all', { binds: { genre: 'SF' } });
  expect(report).toMatchObject({ status: 'Failed', skippedSteps: ['Mapping/c'] });
  expect(report.reason).toMatch(/^Operation\/b: read-source: .*; Operation\/d: read-source: .*; skipped: Mapping\/c$/);
  expect(await titles('A', 'B', 'C', 'D', 'E', 'F')).toEqual(['Dune', '', '', '', 'Dune', 'Dune']);

  const runs = (await listRuns(hub)).filter(({ OperationHash }) => OperationHash === shop.hash('Batch/all'));
  const outcomes = await Promise.all(runs.map(async ({ Hash }) => outcomeOf(await readRun(hub, Hash))));
  expect(outcomes.map(({ status, steps }) => [status, steps?.map((step) => step.status).join()])).toEqual([
    ['Failed', 'Complete,Failed,Skipped,Not run,Not run,Not run'],
    ['Failed', 'Earlier,Failed,Skipped,Failed,Not run,Not run'],
    ['Failed', 'Earlier,Failed,Skipped,Failed,Complete,Complete'],
  ]);
});

it.each<[string, Spec, Spec, boolean]>([
  ['a query', { target: lake('sales') }, { source: { connection: 'lake', query: 'SELECT 1 FROM Sales' } }, true],
  [
    'a query of another schema',
    { target: { ...lake('sales'), schema: 'raw' } },
    { source: { connection: 'lake', query: 'SELECT 1 FROM raw.sales' } },
    true,
  ],
  ['a file', { target: { file: 'a.csv' } }, { source: { file: 'a.csv' } }, true],
  ['a lookup', { target: lake('sales') }, { fields: [{ target: 'n', lookup: lake('sales') }] }, true],
  ['another table', { target: lake('sales') }, { source: { connection: 'lake', query: 'SELECT 1 FROM t' } }, false],
  ['the same target', { target: lake('sales') }, { target: lake('sales') }, false],
])('what a step depends on: %s', (_name, first, second, depends) => {
  const steps = [first, second].map((spec, index) => ({ id: `Mapping/${index}`, spec }) as Resource);
  expect(dependentsAmong(steps)(1)).toEqual(depends ? [2] : []);
});
