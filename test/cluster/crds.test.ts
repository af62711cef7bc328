import { expect, test } from 'vitest';
import { manifestOf } from '../../controller/kubernetes/resources.ts';
import { doc, yamlOf } from '../support/manifests.ts';
import { namespace } from './cluster.ts';

const ends = { source: { connection: 'shop', table: 'Book' }, target: { connection: 'lake', table: 'Copy' } };
const config = { GUIDTemplate: 'book-{~D:Record.IDBook~}', Projection: { Title: '{~D:Record.Title~}' } };
const operation = (name: string, spec = {}) => doc('Operation', name, { type: 'Extraction', ...ends, config, ...spec });

test('a variable can stand for a value of any type, and the spec is read as it was written', async () => {
  const space = await namespace();
  const deep = { type: 'list-paged', connection: 'lake', table: 'Copy', pageSize: '${rows}' };
  const docs = [
    doc('Project', 'vars', { vars: { nothing: null, list: [1, { a: 2 }] }, prune: { maxPercent: 12.5 } }),
    operation('variables', {
      type: '${type}',
      source: '${source}',
      target: { connection: 'lake', table: 'Copy_${mesh.name}' },
      suspend: '${paused}',
      concurrency: '${writers}',
      dependsOn: '${first}',
      config: { ...config, Filter: { Genre: null, Year: 2000, InPrint: true } },
    }),
    doc('Dashboard', 'deep', { layout: { type: 'row', children: [{ type: 'column', children: [deep] }] } }),
    doc('Connection', 'lake', { beacon: 'b', type: 'MySQL', config: { port: 3306, password: { secret: 'PW' } } }),
  ];
  for (const flags of [[], ['--server-side']]) {
    const named = docs.map((one) => ({ ...one, metadata: { name: `${one.metadata.name}-${flags.length}` } }));
    await space.apply(yamlOf(named), ...flags);
    for (const { kind, metadata, spec } of named)
      expect(manifestOf(await space.get(`${kind}/${metadata.name}`))).toHaveProperty('spec', spec);
  }
});

test('a bad resource is refused, with the field that is wrong', async () => {
  const space = await namespace();
  const column = { name: 'Title', type: 'varchar' };
  const bad = [
    [operation('choice', { type: 'Extract' }), /spec\.type.*Extraction\|/],
    [operation('range', { concurrency: 6 }), /spec\.concurrency.*less than or equal to 5/],
    [operation('flag', { suspend: 'maybe' }), /spec\.suspend/],
    [operation('missing', { target: { connection: 'lake' } }), /spec\.target\.table: Required/],
    [operation('name', { target: { connection: 'lake', table: 'a b' } }), /spec\.target\.table/],
    [operation('long', { title: 'x'.repeat(201) }), /spec\.title/],
    [doc('Batch', 'empty', { steps: [] }), /spec\.steps/],
    [doc('Schema', 'deep', { connection: 'c', tables: [{ name: 'T', columns: [column] }] }), /columns\[0]\.type/],
  ] as const;
  for (const [resource, message] of bad) await expect(space.create(resource)).rejects.toThrow(message);
  await expect(space.apply(yamlOf([operation('typo', { shedule: '* * * * *' })]))).rejects.toThrow(
    'unknown field "spec.shedule"',
  );
  expect(await space.kubectl('get', 'meshops', '-o', 'name')).toBe('');
});

test('kubectl explains a nested field', async () => {
  const space = await namespace();
  await expect
    .poll(() => space.kubectl('explain', 'operations.spec.source.connection').catch(String), { timeout: 180_000 })
    .toContain('The name of a Connection.');
});
