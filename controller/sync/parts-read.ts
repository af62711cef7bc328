import type { Part } from '../connectors/remote/served-snapshot.ts';
import { usesColumn } from './field-values.ts';
import { copiesOtherColumns, type SyncSpec } from './spec/schema.ts';

/** What a Mapping reads from one Connection: its source, and the tables of its lookups. */
export function partsReadBy(spec: SyncSpec, connection: string): Part[] {
  const { source, fields, excludeColumns = [], sourceTransformers } = spec;
  const readsAll =
    copiesOtherColumns(spec) || sourceTransformers.length > 0 || fields.some(({ expression }) => expression);
  const mayRead = (column: string): boolean =>
    usesColumn({ spec }, fields, column) || (readsAll && !excludeColumns.includes(column));
  const lookups = fields.flatMap(({ lookup }): Part[] =>
    lookup
      ? [{ spec: lookup, mayRead: (column) => column === lookup.column || Object.hasOwn(lookup.match, column) }]
      : [],
  );
  const own = 'file' in source ? [] : [{ spec: source, mayRead }];
  return [...own, ...lookups].filter((part) => part.spec.connection === connection);
}
