import { expect, it } from 'vitest';
import { lineageOf } from '../../controller/kinds/places.ts';
import { downstreamIn } from '../../controller/manifests/lineage.ts';
import { doc, load, of, yamlOf, type Doc } from '../support/manifests.ts';
import { at, chain, items } from './project.ts';

function scopeOf(docs: Doc[]) {
  const { project, messages } = load({ 'all.yaml': yamlOf(docs) });
  expect(messages).toEqual([]);
  if (!project?.meshes[0]) throw new Error('no mesh');
  return project.meshes[0];
}

const lineage = (docs: Doc[], id: string) =>
  [...scopeOf(docs).resources.values()].filter((one) => one.id === id).map(lineageOf)[0];
const copy = (name: string, source: object, target: object) =>
  doc('Mapping', name, { source, target, fields: [{ source: 'Code', key: true }] });

it('follows rows through every step to the dashboards', () => {
  const downstream = downstreamIn(scopeOf(chain()));
  expect(downstream(['erp.Product'])).toEqual(['Mapping/items', 'Operation/totals', 'Dashboard/board']);
  expect(downstream(['lake.Total'])).toEqual(['Dashboard/board']);
  expect(downstream(['erp.Item'])).toEqual([]);
});

it('counts lookups and joined tables as read, and constants as nothing', () => {
  const fields = [
    { source: 'Code', key: true },
    { target: 'Maker', lookup: { ...at('erp.Maker'), match: { ID: 'IDMaker' }, column: 'Name' } },
    { target: 'Note', value: { file: 'a.csv' } },
  ];
  expect(lineage(chain(items({ fields })), 'Mapping/items')).toEqual({
    reads: ['erp.Product', 'erp.Maker'],
    writes: ['lake.Item'],
  });
  const config = {
    GUIDTemplate: `pair-${of('Code')}`,
    RelatedEntity: 'Maker',
    RelatedConnectionHash: 'erp',
    JoinOn: { SourceField: 'Code', RelatedField: 'Code' },
    Projection: { Code: of('Code') },
  };
  const join = doc('Operation', 'join', {
    type: 'Intersection',
    source: at('lake.Item'),
    target: at('lake.P'),
    config,
  });
  expect(lineage(chain(join), 'Operation/join')?.reads).toEqual(['lake.Item', 'erp.Maker']);
});

it('follows files, and queries that name the table', () => {
  const query = copy('report', { connection: 'lake', query: 'SELECT Code FROM "item"' }, { file: 'out.csv' });
  const downstream = downstreamIn(scopeOf(chain(query, copy('back', { file: 'out.csv' }, at('erp.Seen')))));
  expect(downstream(['lake.Item']).filter((id) => id.startsWith('Mapping'))).toEqual([
    'Mapping/report',
    'Mapping/back',
  ]);
  expect(downstream(['lake.Ite', 'erp.Item'])).toEqual([]);
});

it('follows a file to the patterns that it matches', () => {
  const readers = ['out/*.csv', '**/a.csv', '*.csv'].map((file, n) => copy(`r${n}`, { file }, at(`erp.Seen${n}`)));
  const downstream = downstreamIn(scopeOf(chain(...readers)));
  expect(downstream(['file out/a.csv']).sort()).toEqual(['Mapping/r0', 'Mapping/r1']);
});

it('ends where a two-way sync goes round', () => {
  const downstream = downstreamIn(scopeOf(chain(copy('back', at('lake.Item'), at('erp.Product')))));
  expect(downstream(['lake.Item']).sort()).toEqual([
    'Dashboard/board',
    'Mapping/back',
    'Mapping/items',
    'Operation/totals',
  ]);
});
