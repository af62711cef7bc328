import type { Masking } from '../connectors/driver/masking.ts';
import type { Part } from '../connectors/remote/served-snapshot.ts';
import { asTable, connectionOf } from '../connectors/specs.ts';
import { fullName, type TableName } from '../sql/describe.ts';
import { usesColumn } from './field-values.ts';
import type { RunnablePlan } from './plan.ts';
import { mappingFor } from './spec/replication.ts';
import { copiesOtherColumns, type SyncSpec } from './spec/schema.ts';

/** What a Mapping reads from one Connection: its source, and the tables of its lookups. */
export function partsReadBy(spec: SyncSpec, connection: string): Part[] {
  const { source, fields, excludeColumns = [], sourceTransformers } = spec;
  const readsAll =
    copiesOtherColumns(spec) || sourceTransformers.length > 0 || fields.some(({ expression }) => expression);
  const cursor = spec.incremental?.column;
  const mayRead = (column: string): boolean =>
    column === cursor || usesColumn({ spec }, fields, column) || (readsAll && !excludeColumns.includes(column));
  const lookups = fields.flatMap(({ lookup }): Part[] =>
    lookup
      ? [{ spec: lookup, mayRead: (column) => column === lookup.column || Object.hasOwn(lookup.match, column) }]
      : [],
  );
  const own = 'connection' in source ? [{ spec: source, mayRead, cursor }] : [];
  return [...own, ...lookups].filter((part) => part.spec.connection === connection);
}

function statedSpecs({ spec, replication }: RunnablePlan): SyncSpec[] {
  return replication ? replication.tables.map((settings) => mappingFor(replication, settings)) : [spec];
}

/** The tables of a plan's lookups on one Connection. */
export function lookupsOn(plan: RunnablePlan, connection: string): TableName[] {
  return statedSpecs(plan)
    .flatMap(({ fields }) => fields.flatMap(({ lookup }) => lookup ?? []))
    .filter((lookup) => lookup.connection === connection);
}

/** The columns that a plan has masked on one Connection. */
export function maskingOn(plan: RunnablePlan, connection: string): Masking {
  const { direct } = plan;
  const columns = statedSpecs(plan)
    .filter(({ source }) => connectionOf(source) === connection)
    .flatMap(({ source, fields }) => {
      const table = asTable(source);
      return fields.flatMap(({ source: column, mask }) =>
        column && mask ? [{ table: table && fullName(table), column, mask }] : [],
      );
    });
  return { columns, key: direct?.maskKey ?? (() => Promise.reject(new Error('a mask needs a source with workers'))) };
}
