import { nameDiagnostics } from '../connectors/databeacon/design.ts';
import { asTable, connectionOf } from '../connectors/specs.ts';
import { diagnosticsIf, under, type Diagnostic } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';
import { mappingFor } from '../sync/spec/replication.ts';
import type { SyncSpec } from '../sync/spec/schema.ts';
import { collectionDiagnostics } from './collections.ts';
import { withWorkers } from './direct.ts';
import { isKind, type Scope } from './kind.ts';
import { meshKind } from './mesh.ts';
import { directConnectionsOf, type SyncResource } from './sync-planning.ts';

/** What a Mapping or a Replication asks for that its Connections' workers, or the lack of them, rule out. */
export function workerDiagnostics(job: SyncResource, scope: Scope): Diagnostic[] {
  const { spec, replication } = job;
  const { worker } = spec;
  const mesh = scope.resources.get(scope.meshId);
  const [opened] = directConnectionsOf(spec, scope);
  const workers = opened?.spec.workers ?? (isKind(mesh, meshKind) ? mesh.spec.workers : undefined);
  const message = `is not among the workers of ${opened?.id ?? scope.meshId}.${suggest(worker ?? '', workers ?? [])}`;
  const ofTables = replication?.tables.flatMap((settings, index) =>
    under(['tables', index], maskDiagnostics(mappingFor(replication, settings), scope)),
  );
  return [
    ...diagnosticsIf([worker !== undefined && workers && !workers.includes(worker), ['worker'], message]),
    ...collectionDiagnostics(job, scope),
    ...(ofTables ?? [...maskDiagnostics(spec, scope), ...targetDiagnostics(spec, scope)]),
  ];
}

function maskDiagnostics({ source, fields }: SyncSpec, scope: Scope): Diagnostic[] {
  const message =
    'needs a source with workers, which mask a value as they read it. The hub stores all that a databeacon reads';
  const isOpened = withWorkers(scope, connectionOf(source));
  return fields.flatMap(({ mask }, index) => diagnosticsIf([mask && !isOpened, ['fields', index, 'mask'], message]));
}

function targetDiagnostics({ target, mode, incremental }: SyncSpec, scope: Scope): Diagnostic[] {
  if (withWorkers(scope, connectionOf(target))) return [];
  const table = asTable(target);
  return [
    ...(table ? nameDiagnostics(table) : []),
    ...diagnosticsIf(
      [mode === 'history', ['mode'], 'history needs a target with workers'],
      [incremental, ['incremental'], 'needs a target with workers, where its cursor is kept with the rows'],
    ),
  ];
}
