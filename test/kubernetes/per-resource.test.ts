import { expect, test } from 'vitest';
import type { LoadOptions } from '../../controller/manifests/load.ts';
import { annotated, doc, load, type Doc } from '../support/manifests.ts';

const project = doc('Project', 'shop');
const mesh = (name: string, spec = {}, labels = {}) =>
  doc('Mesh', name, { url: `http://${name}`, ...spec }, { labels });
const connection = (name: string, spec = {}) => doc('Connection', name, { beacon: 'lake', ...spec });

function inCluster(docs: Doc[], options: LoadOptions = {}) {
  const files = docs.map((one) => [`${one.kind}/${one.metadata.name}`, JSON.stringify(one)] as const);
  const loaded = load(Object.fromEntries(files), { ...options, perResource: true });
  const meshes = loaded.project?.meshes.map(
    ({ name, resources, faulty }) => [name, { good: [...resources.keys()], faulty: [...faulty.keys()] }] as const,
  );
  return { ...loaded, meshes: meshes && Object.fromEntries(meshes) };
}

const tooDeep = Array.from({ length: 70 }).reduce<unknown>((inner) => ({ inner }), 1);

test.each([
  ['an unknown field', connection('bad', { beacn: 'x' }), 'spec.beacn: unknown field'],
  ['an undefined variable', connection('bad', { name: 'a${nothing}' }), 'spec.name: variable "nothing"'],
  ['a wrong annotation', annotated(connection('bad'), { prune: 'nver' }), 'metadata.annotations'],
  ['a selector that is none', connection('bad', { meshSelector: { labels: {} } }), 'spec.meshSelector.labels'],
  ['a spec that cannot be parsed', connection('bad', { config: tooDeep }), 'is nested more than'],
])('%s blocks that resource alone', (_name, bad, message) => {
  const { meshes, messages } = inCluster([project, mesh('a'), connection('good'), bad]);
  expect(meshes).toEqual({ a: { good: ['Mesh/a', 'Connection/good'], faulty: ['Connection/bad'] } });
  expect(messages).toContainEqual(expect.stringContaining(`Connection/bad: ${message}`));
});

test('a variable that one mesh lacks blocks the resource only there', () => {
  const docs = [project, mesh('a', { vars: { lake: 'l' } }), mesh('b'), connection('c', { beacon: '${lake}' })];
  expect(inCluster(docs).meshes).toMatchObject({ a: { faulty: [] }, b: { faulty: ['Connection/c'] } });
});

test.each([
  ['a wrong URL', mesh('b', { url: 'ftp://b' }, { env: 'x' })],
  ['the URL of an older one', mesh('b', { url: 'http://a' }, { env: 'x' })],
  ['a wrong annotation, and so unknown labels', annotated(mesh('b', {}, { env: 'x' }), { what: 'x' })],
  ["no label for the Project's variable", mesh('b')],
])('a Mesh with %s is left alone, and the others are served', (_name, bad) => {
  const withVars = doc('Project', 'shop', { vars: { env: '${mesh.labels.env}' } });
  const { meshes, problems } = inCluster([withVars, mesh('a', {}, { env: 'prod' }), bad]);
  expect(Object.keys(meshes ?? {})).toEqual(['a']);
  expect(problems).toContainEqual(expect.objectContaining({ file: 'Mesh/b' }));
});

test('the oldest Project stays in force', () => {
  const loaded = inCluster([project, doc('Project', 'another'), mesh('a')]);
  expect(loaded.project?.name).toBe('shop');
  expect(loaded.messages).toEqual(['Project/another: kind: a source has one Project, and that is Project/shop']);
});

test('an invalid Project keeps the last good revision, and a missing one releases it', () => {
  const uses = mesh('a', { url: '${hub}' });
  expect(inCluster([doc('Project', 'shop', { vars: { hub: 'http://a' }, drift: 'no' }), uses])).toMatchObject({
    project: undefined,
    released: false,
    problems: [{ file: 'Project/shop' }],
  });
  expect(inCluster([uses])).toMatchObject({ project: undefined, released: true });
});

test('a Project may come before its Meshes, and before what uses a --var', () => {
  expect(inCluster([project], { vars: { later: '1' } })).toMatchObject({ project: { meshes: [] }, problems: [] });
  expect(inCluster([project], { url: 'http://hub' }).meshes).toHaveProperty('default');
});
