import { doc, of, type Doc, type Spec } from '../support/manifests.ts';

export const at = (place: string) => ({ connection: place.split('.')[0], table: place.split('.')[1] });

export const project = (spec: Spec = {}) => doc('Project', 'shop', spec);
export const connection = (name: string, spec: Spec = {}) =>
  doc('Connection', name, { beacon: `${name}-beacon`, ...spec });

export const schema = (...columns: Spec[]) =>
  doc('Schema', 'lake', {
    connection: 'lake',
    tables: [
      { name: 'Item', columns: [{ name: 'Code', type: 'string', size: 16 }, ...columns] },
      { name: 'Total', columns: [{ name: 'Items', type: 'integer' }] },
    ],
  });

export const items = (spec: Spec = {}) =>
  doc('Mapping', 'items', {
    source: at('erp.Product'),
    target: at('lake.Item'),
    fields: [{ source: 'Code', key: true }],
    ...spec,
  });

export const totals = (spec: Spec = {}) =>
  doc('Operation', 'totals', {
    type: 'Aggregation',
    source: at('lake.Item'),
    target: at('lake.Total'),
    config: {
      GUIDTemplate: `total-${of('Deleted')}`,
      GroupBy: ['Deleted'],
      IncludeGroupColumns: false,
      Aggregates: [{ Source: '*', Function: 'Count', As: 'Items' }],
    },
    ...spec,
  });

export const board = doc('Dashboard', 'board', {
  layout: { type: 'row', children: [{ type: 'list-paged', title: 'T', ...at('lake.Total'), columns: ['Items'] }] },
});

/** erp.Product → lake.Item → lake.Total → a Dashboard, with each of `edits` in the place of its namesake. */
export function chain(...edits: Doc[]): Doc[] {
  const all = [project(), connection('erp'), connection('lake'), schema(), items(), totals(), board, ...edits];
  return [...new Map(all.map((one) => [`${one.kind}/${one.metadata.name}`, one])).values()];
}

export const without = (docs: Doc[], ...names: string[]) => docs.filter((one) => !names.includes(one.metadata.name));
