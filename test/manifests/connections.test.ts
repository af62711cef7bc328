import { expect, it } from 'vitest';
import { at, chain, connection, items } from '../checking/project.ts';
import { doc, load, of, yamlOf, type Doc, type Spec } from '../support/manifests.ts';

const OPENED = { workers: ['w'], type: 'PostgreSQL', config: { host: 'db', password: { secret: 'P' } } };
const WAY_OUT = '; or give Connection/lake workers, which have no such limit';

function causes(...docs: Doc[]) {
  const { problems, messages } = load({ 'all.yaml': yamlOf(docs) });
  for (const message of messages) expect(message).toMatch(/^all\.yaml:\d+:\d+: /);
  return problems.map(({ message }) => message);
}
const causesOf = (spec: Spec) => causes(doc('Project', 'p'), doc('Connection', 'db', spec));

it.each<Spec>([
  OPENED,
  { beacon: 'b' },
  { ...OPENED, type: 'MySQL', config: { Server: 'db', Port: 3306, ssl: { ca: { secret: 'CA' } } } },
  { ...OPENED, type: 'SQLite', config: { SQLiteFilePath: 'a.sqlite' } },
  { ...OPENED, beacon: 'b', config: { host: 'db', ConnectionPoolLimit: 5 } },
])('accepts the Connection %j', (spec) => {
  expect(causesOf(spec)).toEqual([]);
});

it.each<[Spec, string]>([
  [{ ...OPENED, workers: undefined }, 'spec: needs workers, which open the database themselves, or the beacon of'],
  [{ workers: ['w'] }, 'spec.workers: need a type and a config'],
  [{ workers: ['w'], beacon: 'b' }, 'spec.workers: need a type and a config'],
  [{ ...OPENED, config: undefined }, 'type and config go together'],
  [{ ...OPENED, type: 'MSSQL' }, 'spec.workers: can open only PostgreSQL, MySQL, SQLite'],
  [{ ...OPENED, beaconUrl: 'http://beacon.example' }, 'spec.beaconUrl: goes only with beacon'],
  [{ ...OPENED, endpoints: ['Book'] }, 'spec.endpoints: are served by a databeacon, and so need beacon'],
  [
    { ...OPENED, config: { hots: 'db' } },
    `spec.config.hots: is not a setting of a worker's driver. Did you mean "host"?`,
  ],
  [{ ...OPENED, config: { ssl: 'require' } }, 'spec.config.ssl: must be true, or have a ca'],
  [
    { ...OPENED, config: { ssl: { rejectUnauthorized: false } } },
    'spec.config.ssl.rejectUnauthorized: is not a setting',
  ],
  [{ ...OPENED, beacon: 'b', config: { sslmode: 'require' } }, 'spec.config.sslmode: is not a setting'],
])('refuses the Connection %j', (spec, message) => {
  expect(causesOf(spec)).toEqual([expect.stringContaining(message)]);
});

it('asks for a beacon only for what works through a databeacon', () => {
  const templates = doc('Mapping', 'templates', {
    source: at('erp.Product'),
    target: at('lake.Other'),
    mappingConfiguration: { GUIDTemplate: `product-${of('Code')}`, Mappings: { Code: of('Code') } },
  });
  const lacks = (path: string, kind: string) =>
    `spec.${path}.connection: Connection/lake has no beacon, and this ${kind} works through a databeacon. Give it one`;
  expect(causes(...chain(doc('Connection', 'lake', OPENED), templates))).toEqual([
    lacks('source', 'Operation'),
    lacks('target', 'Operation'),
    lacks('layout.children[0]', 'Dashboard'),
    lacks('target', 'Mapping'),
  ]);
  expect(causes(...chain(connection('lake', OPENED), templates))).toEqual([]);
});

it.each<Spec>([{ schema: 'sales' }, { table: 'order line' }, { create: true, meadowColumns: false }])(
  'names the way out of a target with %j, which only workers can write',
  (change) => {
    const mapping = items({ target: { ...at('lake.Item'), ...change } });
    expect(causes(...chain(mapping))).toEqual([expect.stringContaining(WAY_OUT)]);
    expect(causes(...chain(mapping, connection('lake', OPENED)))).toEqual([]);
  },
);
