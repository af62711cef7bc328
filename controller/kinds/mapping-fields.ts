import { z } from 'zod';
import { missingColumns, whereUses } from '../connectors/column-uses.ts';
import { asCreated, columnsToAdd, storageFor, tableFor } from '../connectors/databeacon/new-table.ts';
import type { TableTargetSpec } from '../connectors/databeacon/spec.ts';
import type { TableRef } from '../mesh/names.ts';
import { connection as connectionType, connectionId } from '../mesh/objects/connection.ts';
import { isType } from '../mesh/objects/object.ts';
import { table as tableType, tableId } from '../mesh/objects/table.ts';
import type { TargetShape } from '../mesh/open-table.ts';
import { UNKNOWN_SERVER } from '../sql/catalog-rows.ts';
import { DIALECTS } from '../sql/dialects.ts';
import { refinement, type Diagnostic, type Path } from '../support/diagnostic.ts';
import { specDiagnostics } from '../sync/spec/diagnostics.ts';
import { deletedDiagnostics, resolveFields, type SourceShape } from '../sync/spec/fields.ts';
import { copiesOtherColumns, syncFields } from '../sync/spec/schema.ts';
import { targetDiagnostics } from '../sync/spec/target-diagnostics.ts';
import { connectionKind, resolveTable, sharedEndpoint } from './connection.ts';
import { beaconName, listed, runnable, type TableReference } from './fields.ts';
import { find, requireTable, throwIfAny, type Context, type Movement, type Scope, type Wanted } from './kind.ts';
import { tableWithIndexes } from './schema.ts';
import { addSyncNode, connectionsUsed, engineOf, isSync, planOf, type SyncResource } from './sync-planning.ts';

export const fieldsSpec = z
  .strictObject({ ...runnable, ...listed, ...syncFields, worker: beaconName.optional() })
  .superRefine(refinement((spec) => specDiagnostics(spec)));
export type FieldsManifest = z.infer<typeof fieldsSpec>;

export function fieldsMovement(resource: SyncResource<FieldsManifest>, context: Context): Movement {
  const { spec } = resource;
  const { source, target } = spec;
  throwIfAny(engineDiagnostics(spec, context));
  const read = tablesRead(spec).map(({ reference, path, uses }) => {
    const table = requireTable(context, resolveTable(context, reference), [...path, 'table']);
    throwIfAny(table.columns ? missingColumns(uses, table.columns) : []);
    if (path.includes('lookup')) throwIfAny(deletedDiagnostics(reference, table.columns, path));
    return tableId(table);
  });
  const written = targetObjects(spec, sourceShape(spec, context), context);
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

/** The tables that Mappings with fields read, where their Connections are declared. */
export function tablesReadIn(scope: Scope): TableRef[] {
  return [...scope.resources.values()]
    .filter(isSync)
    .flatMap(({ spec }) => tablesRead(spec))
    .filter(({ reference }) => scope.resources.has(`Connection/${reference.connection}`))
    .map(({ reference }) => resolveTable(scope, reference));
}

function engineDiagnostics(spec: FieldsManifest, context: Context): Diagnostic[] {
  return connectionsUsed(spec).flatMap(({ name, path }) => {
    const engine = engineOf(find(context, connectionKind, name), context);
    const message = `is of type ${engine}, and a Mapping with fields needs one of ${Object.keys(DIALECTS).join(', ')}`;
    return engine && !DIALECTS[engine] ? [{ path, message }] : [];
  });
}

interface TableRead {
  reference: TableReference;
  path: Path;
  uses: [column: string | undefined, Path][];
}

function tablesRead({ source, fields, sourceTransformers }: SyncResource['spec']): TableRead[] {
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

function sourceShape({ source, sourceTransformers }: FieldsManifest, context: Context): SourceShape {
  if (!('table' in source)) return {};
  const { columns } = requireTable(context, resolveTable(context, source), ['source', 'table']);
  return { columns, names: sourceTransformers.length ? undefined : columns?.map(({ name }) => name) };
}

/** Undefined until the database is known. A table that a Schema is about to make or change counts as it will be. */
function targetShape(target: TableTargetSpec, context: Context): TargetShape | undefined {
  const ref = resolveTable(context, target);
  const engine = engineOf(find(context, connectionKind, target.connection), context);
  const future = target.create ? context.table(ref) : requireTable(context, ref, ['target', 'table']);
  if (!engine) return undefined;
  const [connection, table] = [connectionId(ref), tableId(ref)].map((id) => context.live.objects.get(id));
  const server = (isType(connection, connectionType) && connection.spec.server) || UNKNOWN_SERVER;
  const live = isType(table, tableType) ? table.spec : undefined;
  const declared = typeof future === 'string' ? undefined : future.columns;
  const columns = declared?.map(
    (column) => live?.columns.find(({ name }) => name === column.name) ?? asCreated(column, engine),
  );
  if (!columns && !target.create) return undefined;
  return { name: ref.table, engine, server, existing: columns ? { ...live, columns } : live };
}

/** The target's endpoint; and before it the table, if that is to be created and the fields say all about it. */
function targetObjects(spec: FieldsManifest, source: SourceShape, context: Context): Wanted[] {
  const { target } = spec;
  if ('file' in target) {
    throwIfAny(resolveFields(spec, source, undefined).diagnostics);
    return [];
  }
  const endpoint = sharedEndpoint(context, target);
  const shape = targetShape(target, context);
  if (!shape) return target.create ? [] : [endpoint];
  const { engine, existing } = shape;
  const resolved = resolveFields(spec, source, shape);
  const { fields } = resolved;

  // Until a run has looked at the data, a column that has no type is taken for text.
  const stored = fields.map((field) => ({
    field,
    storage: storageFor({ ...field, type: field.type ?? 'text' }, engine),
  }));
  const table = tableFor(shape.name, stored, target.where);
  const added = target.create ? columnsToAdd(shape, table).map((column) => asCreated(column, engine)) : [];
  throwIfAny([
    ...resolved.diagnostics,
    ...targetDiagnostics(spec, resolved, shape, [...(existing?.columns ?? []), ...added]),
  ]);

  const isOurs = existing?.columns.some(({ name }) => name === `ID${shape.name}`) ?? true;
  const isDeclared = !copiesOtherColumns(spec) && fields.every(({ type }) => type !== undefined);
  if (target.create && isOurs && isDeclared)
    return [...tableWithIndexes({ ...resolveTable(context, target), columns: table.columns }, table.indexes), endpoint];
  // The first run makes it from the data, and enables its endpoint. Later runs add the columns that it lacks.
  return existing ? [endpoint] : [];
}
