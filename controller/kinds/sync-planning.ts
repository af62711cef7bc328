import { z } from 'zod';
import { asQuery, asSharable, asTable, connectionOf, placeOf, usesModule } from '../connectors/specs.ts';
import type { Flow } from '../graphs/flow.ts';
import type { LiveMesh } from '../mesh/live.ts';
import { graphHash } from '../mesh/names.ts';
import { connection, connectionId } from '../mesh/objects/connection.ts';
import { isType } from '../mesh/objects/object.ts';
import { WORKER_CAPABILITY } from '../mesh/worker-calls.ts';
import type { Secrets } from '../secrets/store.ts';
import { bindsIn } from '../sql/query.ts';
import type { Path } from '../support/diagnostic.ts';
import { digest } from '../support/digest.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import { HANDED_BACK, PLAN_VERSION, RUN, RUN_HELD, SYNC_NODE } from '../sync/plan.ts';
import type { HeldRun, HeldWrite, RunnablePlan, SyncPlan } from '../sync/plan.ts';
import { mappingFor, replicationFields, type ReplicationSpec } from '../sync/spec/replication.ts';
import { deletesRows, syncFields, type SyncSpec } from '../sync/spec/schema.ts';
import { connectionKind, refOf, resolveTable, type ConnectionManifest } from './connection.ts';
import { directConnection, revisionOf, withWorkers } from './direct.ts';
import { find, isKind, type Resource, type Scope } from './kind.ts';
import { meshOf } from './mesh.ts';
import { lineageOf, tablesWrittenBy } from './places.ts';

export type SyncResource<Spec = SyncSpec & { worker?: string }> = Pick<Resource<Spec>, 'id' | 'spec'> &
  Pick<RunnablePlan, 'replication'>;

const SYNC_KEYS = z.object(syncFields).keyof().options;
const REPLICATION_KEYS = z.object(replicationFields).keyof().options;
const USUAL_MASK_KEY = { secret: 'MASK_KEY' };

export function isSync(resource: Resource | undefined): resource is Resource & SyncResource {
  return resource?.kind.name === 'Mapping' && !Object.hasOwn(resource.spec as object, 'mappingConfiguration');
}

/** A Replication as a worker runs it. See `RunnablePlan`. */
export function replicationJob({
  id,
  spec,
}: Pick<Resource<ReplicationSpec & { worker?: string }>, 'id' | 'spec'>): SyncResource {
  const replication = Object.fromEntries(REPLICATION_KEYS.map((key) => [key, spec[key]])) as ReplicationSpec;
  const fields = spec.tables.flatMap((table) => table.fields.filter(({ lookup }) => lookup));
  return { id, replication, spec: { ...mappingFor(replication, { table: '*' }), fields, worker: spec.worker } };
}

/** Undefined for a resource that no worker runs. */
export function jobOf(resource: Resource | undefined): SyncResource | undefined {
  if (isSync(resource)) return resource;
  return resource?.kind.name === 'Replication' ? replicationJob(resource as Resource<ReplicationSpec>) : undefined;
}

export function connectionsUsed({ source, target, fields }: SyncSpec): { name: string; path: Path }[] {
  const users: [string | undefined, Path][] = [
    [connectionOf(source), ['source']],
    [connectionOf(target), ['target']],
    ...fields.map(({ lookup }, index): [string | undefined, Path] => [lookup?.connection, ['fields', index, 'lookup']]),
  ];
  return users.flatMap(([name, path]) => (name === undefined ? [] : [{ name, path: [...path, 'connection'] }]));
}

/** Those of them that have workers: the target's first, then the source's. */
export function directConnectionsOf(spec: SyncSpec, scope: Scope): Resource<ConnectionManifest>[] {
  const names = [connectionOf(spec.target), ...connectionsUsed(spec).map(({ name }) => name)];
  return [...new Set(names)].flatMap((name) => withWorkers(scope, name) ?? []);
}

/** Those of the target, else of the source; and of these, the ones that open the other Connections too, if any does. */
function bestWorkers(spec: SyncSpec, scope: Scope): readonly string[] {
  const connections = directConnectionsOf(spec, scope);
  let best = connections[0]?.spec.workers ?? meshOf(scope).spec.workers;
  for (const { spec: connection } of connections) {
    const shared = best.filter((worker) => connection.workers?.includes(worker));
    if (shared.length) best = shared;
  }
  return best;
}

/** Empty when neither the manifest nor the mesh tells. */
export function engineOf(resource: Resource<ConnectionManifest>, { live }: { live: LiveMesh }): string {
  const found = live.objects.get(connectionId(refOf(resource)));
  return resource.spec.type ?? (isType(found, connection) ? found.spec.engine : undefined) ?? '';
}

/** By rendezvous hashing, so that a worker that comes or goes moves only its own share. */
function workerFor(mapping: string, workers: readonly string[]): string {
  return workers.reduce((best, worker) => (digest([mapping, worker]) > digest([mapping, best]) ? worker : best));
}

/** Each bind variable of the Mapping's query, with the Mapping's value for it, else the Project's, else undefined. */
export function bindsOf(spec: SyncSpec, scope: Scope): Map<string, NonNullable<Scope['binds']>[string] | undefined> {
  const source = asQuery(spec.source);
  if (!source) return new Map();
  const used = scope.resources.get(`Connection/${source.connection}`);
  const given = new Map(Object.entries({ ...scope.binds, ...source.binds }));
  const names = bindsIn(source.query, isKind(used, connectionKind) ? used.spec.type : undefined);
  return new Map(names.map((name) => [name, given.get(name)]));
}

export function unboundIn(spec: SyncSpec, scope: Scope): string[] {
  return [...bindsOf(spec, scope)].filter(([, value]) => value === undefined).map(([name]) => name);
}

export function planOf({ id, spec }: SyncResource, scope: Scope): SyncPlan {
  const mapping = graphHash(scope.project, id);
  const own = Object.fromEntries(SYNC_KEYS.map((key) => [key, spec[key]])) as SyncSpec;
  const bound = [...bindsOf(spec, scope)].flatMap(([name, value]) =>
    value === undefined ? [] : [[name, value] as const],
  );
  const connections = connectionsUsed(spec).map(
    ({ name }) => [name, refOf(find(scope, connectionKind, name))] as const,
  );
  const query = asQuery(spec.source);
  return {
    version: PLAN_VERSION,
    mapping,
    worker: spec.worker ?? workerFor(mapping, bestWorkers(spec, scope)),
    connections: Object.fromEntries(connections),
    spec: {
      ...own,
      source: query ? { ...query, binds: Object.fromEntries(bound) } : own.source,
      target: targetOf(spec, scope),
    },
  };
}

/** The tables that are read or written through endpoints, which serve Meadow's tables best. */
export const servedTablesIn = oncePerObject((resources: Scope['resources']): Set<string> => {
  const places = [...resources.values()].flatMap((resource) => {
    if (isKind(resource, connectionKind)) return resource.spec.endpoints.map((table) => `${resource.name}.${table}`);
    const { reads, writes } = lineageOf(resource);
    return jobOf(resource) ? [] : [...reads, ...writes];
  });
  return new Set(places);
});

/** A worker that opens the database makes a plain table, unless something else in the Project needs Meadow's columns. */
function targetOf({ target }: SyncSpec, scope: Scope): SyncSpec['target'] {
  const table = asTable(target);
  const isServed =
    table?.create && withWorkers(scope, table.connection) && servedTablesIn(scope.resources).has(placeOf(table));
  return isServed ? { meadowColumns: true, ...table } : target;
}

/** Undefined unless it uses a module, or a Connection with workers. */
export function directRevisionOf(resource: SyncResource, scope: Scope): string | undefined {
  const connections = directConnectionsOf(resource.spec, scope);
  const isHeld = connections.length > 0 || usesModule(resource.spec);
  return isHeld ? revisionOf([planOf(resource, scope), resource.replication], connections) : undefined;
}

export function runnablePlanOf(resource: SyncResource, scope: Scope, secrets: Secrets): RunnablePlan {
  const revision = directRevisionOf(resource, scope);
  const opened = directConnectionsOf(resource.spec, scope).map(
    (one) => [one.name, directConnection(one, secrets)] as const,
  );
  const direct =
    revision === undefined
      ? undefined
      : {
          resource: resource.id,
          revision,
          connections: Object.fromEntries(opened),
          maskKey: () => secrets(resource.spec.maskKey ?? USUAL_MASK_KEY),
          secrets,
        };
  return { ...planOf(resource, scope), direct, replication: resource.replication };
}

function writesOf({ spec, replication }: SyncResource, scope: Scope): HeldWrite[] {
  const target = asSharable(spec.target);
  if (!target) return [];
  const write = { ...resolveTable(scope, target), where: target.where ?? [], deletes: deletesRows(spec) };
  if (!replication) return [write];
  const { written, except } = tablesWrittenBy(replication);
  const deletes = write.deletes || replication.tables.some((table) => deletesRows(mappingFor(replication, table)));
  return written.map((table) => ({ ...write, table, except, deletes }));
}

export function addSyncNode(flow: Flow, resource: SyncResource, scope: Scope): void {
  const plan = planOf(resource, scope);
  const { mapping, worker } = plan;
  const revision = directRevisionOf(resource, scope);
  const held: HeldRun | undefined =
    revision === undefined ? undefined : { resource: resource.id, revision, mapping, worker };
  const sync = flow.task(SYNC_NODE, `beacon-${WORKER_CAPABILITY}-${(held ? RUN_HELD : RUN).name}`.toLowerCase(), {
    AffinityKey: worker,
    RequireAffinityMatch: true,
    ...(held ? { Resource: held, Writes: { tables: writesOf(resource, scope) } } : { Plan: plan }),
    Options: '{~D:Record.Operation.options~}',
    CanHandBack: true,
    CompletesOnFailure: flow.catchesFailures || undefined,
  });
  flow.repeatWhile('if-handed-back', [sync('Report'), '==', HANDED_BACK]);
  if (flow.catchesFailures) flow.require('if-complete', [sync('Report.failure'), 'falsy'], 'run-failed');
}
