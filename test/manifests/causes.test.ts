import { expect, it } from 'vitest';
import { doc, load, yamlOf } from '../support/manifests.ts';

const opened = (name: string) =>
  doc('Connection', name, { workers: ['w'], type: 'SQLite', config: { SQLiteFilePath: name } });
const copy = (name: string, connection = 'lake') =>
  doc('Mapping', name, {
    source: { connection: 'shop', table: '${table}' },
    target: { connection, table: name, create: true },
    mode: 'history',
  });
const FILES = {
  'copies.yaml': yamlOf(Array.from({ length: 50 }, (_, n) => copy(`m${n}`))),
  'lake.yaml': yamlOf([opened('lake')]),
  'project.yaml': yamlOf([doc('Project', 'p', { vars: { table: 'a' } }), opened('shop')]),
};
const withTab = (text: string) => text.replace('  name:', '\tname:');

it('has nothing to fold in a sound revision', () => {
  expect(load(FILES).messages).toEqual([]);
});

it.each([
  ['a tab', withTab(FILES['lake.yaml']), /^lake.yaml:4:1: .*Indent with spaces/],
  ['a misspelt kind', FILES['lake.yaml'].replace('Connection', 'Conection'), /^lake.yaml:2:1: kind: /],
  ['UTF-16', Buffer.from(FILES['lake.yaml'], 'utf16le'), /^lake.yaml: is not UTF-8/],
  ['a misspelt field', FILES['lake.yaml'].replace('workers', 'wrokers'), /^lake.yaml:6:3: /],
])('folds what follows from %s in a Connection', (_name, text, cause) => {
  const { messages } = load({ ...FILES, 'lake.yaml': text });
  expect(messages[0]).toMatch(cause);
  expect(messages[0]).toMatch(/ \(\d+ more problems from the same cause, such as copies.yaml:\d+:\d+: .*\)$/);
  expect(messages.filter((message) => !message.startsWith('lake.yaml'))).toEqual([]);
});

it('folds the variables of a Project that cannot be read', () => {
  const { messages } = load({ ...FILES, 'project.yaml': withTab(FILES['project.yaml']) });
  expect(messages).toEqual([expect.stringMatching(/^project.yaml:4:1: .*50 more problems/)]);
});

it('keeps a mistake that has a cause of its own, after the one that others follow from', () => {
  const { messages } = load({
    ...FILES,
    'a.yaml': yamlOf([copy('x', 'pond')]),
    'lake.yaml': withTab(FILES['lake.yaml']),
  });
  expect(messages[0]).toMatch(/^lake.yaml:4:1: /);
  expect(messages[1]).toMatch(/^a.yaml:.* there is no Connection\/pond/);
});

it('tells once of a resource that many lack', () => {
  const { messages } = load({ ...FILES, 'lake.yaml': yamlOf([opened('lakes')]) });
  expect(messages).toEqual([expect.stringMatching(/there is no Connection\/lake. Did you mean "lakes"\? \(99 more/)]);
});
