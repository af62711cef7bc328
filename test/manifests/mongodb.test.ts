import { expect, it } from 'vitest';
import { doc, load, yamlOf, type Doc, type Spec } from '../support/manifests.ts';

const MONGO = { workers: ['w'], type: 'MongoDB', config: { host: 'db', database: 'd' } };
const FROM = { connection: 'mongo', collection: 'a' };
const TO = { connection: 'mongo', collection: 'b' };
const TABLE = { connection: 'sql', table: 't' };

const mapping = (spec: Spec, name = 'm') => doc('Mapping', name, { source: FROM, target: TO, ...spec });
const filtered = (filter: Spec) => mapping({ source: { ...FROM, filter } });
const mirror = (site: string, name = site) => mapping({ mode: 'mirror', target: { ...TO, filter: { site } } }, name);
const connection = (config: Spec) => doc('Connection', 'other', { ...MONGO, config });

function causes(docs: Doc | Doc[]) {
  const { messages } = load({
    'all.yaml': yamlOf([
      doc('Project', 'p'),
      doc('Connection', 'mongo', MONGO),
      doc('Connection', 'sql', { ...MONGO, type: 'PostgreSQL' }),
      ...[docs].flat(),
    ]),
  });
  return messages.join('\n');
}

it.each<[Doc | Doc[]]>([
  [mapping({})],
  [mapping({ target: TABLE, mode: 'history' })],
  [filtered({ zip: '0155', price: { $string: '10.50' }, id: { $numberLong: '9007199254740993' } })],
  [[mirror('north'), mirror('south')]],
  [connection({ url: { secret: 'URL' }, authSource: 'admin', ssl: true })],
])('accepts %j', (docs) => {
  expect(causes(docs)).toBe('');
});

it.each<[string, Doc | Doc[]]>([
  ['needs type: MongoDB and workers', mapping({ source: { ...FROM, connection: 'sql' } })],
  ['has no tables', mapping({ source: { ...TABLE, connection: 'mongo' } })],
  [
    'a lookup cannot',
    mapping({ fields: [{ target: 'x', lookup: { ...TABLE, connection: 'mongo', match: { a: 'b' }, column: 'c' } }] }),
  ],
  [
    'Write a Mapping for each collection',
    doc('Replication', 'r', { source: { connection: 'mongo' }, target: { connection: 'sql' } }),
  ],
  ['A Mapping makes a collection', doc('Schema', 's', { connection: 'mongo', tables: [{ name: 'T', columns: [] }] })],
  ['history needs a table', mapping({ mode: 'history' })],
  ['needs a table for its target', mapping({ source: TABLE, incremental: { column: 'at' } })],
  ['needs a table or a view', mapping({ target: TABLE, incremental: { column: 'at' } })],
  ['write filter: {} if all are', mapping({ mode: 'mirror', source: { ...FROM, filter: { a: 1 } } })],
  ['write where: [] if all are', mapping({ mode: 'mirror', source: { ...FROM, filter: { a: 1 } }, target: TABLE })],
  ['could delete its rows', [mirror('north'), mirror('north', 'again')]],
  ['structs.compose_struct', mapping({ fields: [{ source: 'city', target: 'address.city' }] })],
  ['$oid: "12" is not of the right form', filtered({ _id: { $oid: '12' } })],
  ['Write 10.5 for the number', filtered({ price: { $in: ['10.50'] } })],
  ['{ $numberDecimal: "9007199254740993" }', filtered({ id: '9007199254740993' })],
  ['cannot have both 1 and 0', mapping({ source: { ...FROM, projection: { a: 1, b: 0 } } })],
  ['takes 1 for a field that is read', mapping({ source: { ...FROM, projection: { a: '$b' } } })],
  ['cannot go with url', connection({ url: 'mongodb://a', host: 'b' })],
  ['Did you mean "authSource"?', connection({ host: 'b', authsource: 'x' })],
])('says "%s"', (cause, docs) => {
  expect(causes(docs)).toContain(cause);
});
