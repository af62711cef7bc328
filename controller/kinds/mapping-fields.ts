import { z } from 'zod';
import type { JobTable } from '../graphs/job.ts';
import { tableFor, type TypedField } from '../graphs/sync-create.ts';
import { missingColumns, specFlaws, targetFlaws, whereUses } from '../graphs/sync-flaws.ts';
import { named } from '../graphs/sync-naming.ts';
import { addSyncNode } from '../graphs/sync-plan.ts';
import { copiesOtherColumns, syncFields, type TableTargetSpec } from '../graphs/sync-spec.ts';
import { connectionId } from '../mesh/objects/connection.ts';
import { isType } from '../mesh/objects/object.ts';
import { table as tableType, tableId } from '../mesh/objects/table.ts';
import { SQL_ENGINES } from '../mesh/sql.ts';
import { refinement, type Flaw, type Path } from '../support/flaw.ts';
import { connectionKind, resolveTable, sharedEndpoint } from './connection.ts';
import { beaconName, listed, runnable, type TableReference } from './fields.ts';
import { find, requireTable, throwIfAny, type Context, type Movement, type Wanted } from './kind.ts';
import { tableWithIndexes } from './schema.ts';
import { connectionsUsed, engineOf, planOf, type SyncResource } from './sync-planning.ts';

export const fieldsSpec = z
  .strictObject({ ...runnable, ...listed, ...syncFields, worker: beaconName.optional() })
  .superRefine(refinement((spec) => specFlaws(spec)));
export type FieldsManifest = z.infer<typeof fieldsSpec>;

export function fieldsMovement(resource: SyncResource<FieldsManifest>, context: Context): Movement {
  const { spec } = resource;
  const { source, target } = spec;
  throwIfAny(engineFlaws(spec, context));
  const read = tablesRead(spec).map(({ reference, path, uses }) => {
    const table = requireTable(context, resolveTable(context, reference), [...path, 'table']);
    throwIfAny(table.columns ? missingColumns(uses, table.columns) : []);
    return tableId(table);
  });
  const written = 'table' in target ? targetObjects(spec, target, context) : [];
  const plan = planOf(resource, context);
  const label = (side: typeof source | typeof target): string =>
    'file' in side
      ? side.file
      : `${String(plan.connections[side.connection]?.slug)}.${'table' in side ? side.table : '(query)'}`;
  return {
    summary: `${label(source)} → ${label(target)}`,
    build: (flow) => addSyncNode(flow, plan),
    endpoints: written,
    needs: [...Object.values(plan.connections).map(connectionId), ...read, ...written.map(({ id }) => id)],
  };
}

function engineFlaws(spec: FieldsManifest, context: Context): Flaw[] {
  return connectionsUsed(spec).flatMap(({ name, path }) => {
    const engine = engineOf(find(context, connectionKind, name), context);
    const message = `is of type ${engine}, and a Mapping with fields needs one of ${SQL_ENGINES.join(', ')}`;
    return engine && !SQL_ENGINES.includes(engine) ? [{ path, message }] : [];
  });
}

interface TableRead {
  reference: TableReference;
  path: Path;
  uses: [column: string | undefined, Path][];
}

function tablesRead({ source, fields, sourceTransformers }: FieldsManifest): TableRead[] {
  const lookups = fields.flatMap(({ lookup }, index): TableRead[] => {
    if (!lookup) return [];
    const path = ['fields', index, 'lookup'];
    const matched = Object.keys(lookup.match).map((name): [string, Path] => [name, [...path, 'match', name]]);
    const uses = [...matched, ...whereUses(lookup.where, path)];
    return [{ reference: lookup, path, uses: [...uses, [lookup.column, [...path, 'column']]] }];
  });
  if (!('table' in source)) return lookups;
  // Transformers make columns of their own, so behind them only a run can tell.
  const uses = (sourceTransformers.length ? [] : fields).flatMap((field, index) =>
    [field.source, ...Object.values(field.lookup?.match ?? {})].map((name): [string | undefined, Path] => [
      name,
      ['fields', index, field.lookup ? 'lookup' : 'source'],
    ]),
  );
  return [{ reference: source, path: ['source'], uses: [...uses, ...whereUses(source.where, ['source'])] }, ...lookups];
}

/** The target's endpoint; and before it the table, if that is to be created and the fields say all about it. */
function targetObjects(spec: FieldsManifest, target: TableTargetSpec, context: Context): Wanted[] {
  const ref = resolveTable(context, target);
  const fields = spec.fields.map((field) => named(field, spec));
  const check = (columns: JobTable['columns']): void =>
    throwIfAny(columns ? targetFlaws(spec, fields, { name: ref.table, columns }, !copiesOtherColumns(spec)) : []);
  const live = context.live.objects.get(tableId(ref));
  const existing = isType(live, tableType) ? live.spec.columns : undefined;
  const isOurs = existing?.some(({ name }) => name === `ID${ref.table}`) ?? true;
  const typed = fields.filter((field): field is TypedField => field.type !== undefined);
  const endpoint = sharedEndpoint(context, target);

  if (target.create && isOurs && typed.length === fields.length && !copiesOtherColumns(spec)) {
    const engine = engineOf(find(context, connectionKind, target.connection), context);
    const { columns, indexes } = tableFor(ref.table, typed, engine);
    const added = columns.filter(({ name }) => !existing?.some((one) => one.name === name));
    check([...(existing ?? []), ...added]);
    return [...tableWithIndexes({ ...ref, columns }, indexes), endpoint];
  }
  // The first run makes it from the data, and enables its endpoint. Later runs add the columns that it lacks.
  if (target.create) return existing ? [endpoint] : [];
  check(requireTable(context, ref, ['target', 'table']).columns);
  return [endpoint];
}
