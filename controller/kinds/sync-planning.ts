import { z } from 'zod';
import type { Flow } from '../graphs/flow.ts';
import type { LiveMesh } from '../mesh/live.ts';
import { graphHash } from '../mesh/names.ts';
import { connection, connectionId } from '../mesh/objects/connection.ts';
import { isType } from '../mesh/objects/object.ts';
import { bindsIn } from '../sql/query.ts';
import type { Path } from '../support/diagnostic.ts';
import { digest } from '../support/digest.ts';
import { HANDED_BACK, PLAN_VERSION, SYNC, SYNC_NODE, type SyncPlan } from '../sync/plan.ts';
import { syncFields, type SyncSpec } from '../sync/spec/schema.ts';
import { connectionKind, refOf, type ConnectionManifest } from './connection.ts';
import { find, isKind, type Resource, type Scope } from './kind.ts';
import { meshOf } from './mesh.ts';

export type SyncResource<Spec = SyncSpec & { worker?: string }> = Pick<Resource<Spec>, 'id' | 'spec'>;

const SYNC_KEYS = z.object(syncFields).keyof().options;

export function isSync(resource: Resource | undefined): resource is Resource & SyncResource {
  return resource?.kind.name === 'Mapping' && !Object.hasOwn(resource.spec as object, 'mappingConfiguration');
}

export function connectionsUsed({ source, target, fields }: SyncSpec): { name: string; path: Path }[] {
  const users: [object | undefined, Path][] = [
    [source, ['source']],
    [target, ['target']],
    ...fields.map(({ lookup }, index): [object | undefined, Path] => [lookup, ['fields', index, 'lookup']]),
  ];
  return users.flatMap(([user, path]) =>
    user && 'connection' in user ? [{ name: String(user.connection), path: [...path, 'connection'] }] : [],
  );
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
export function bindsOf(
  { source }: SyncSpec,
  scope: Scope,
): Map<string, NonNullable<Scope['binds']>[string] | undefined> {
  if (!('query' in source)) return new Map();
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
  return {
    version: PLAN_VERSION,
    mapping,
    worker: spec.worker ?? workerFor(mapping, meshOf(scope).spec.workers),
    connections: Object.fromEntries(connections),
    spec: 'query' in own.source ? { ...own, source: { ...own.source, binds: Object.fromEntries(bound) } } : own,
  };
}

export function addSyncNode(flow: Flow, plan: SyncPlan): void {
  const sync = flow.task(SYNC_NODE, `beacon-${SYNC.capability}-${SYNC.action}`.toLowerCase(), {
    AffinityKey: plan.worker,
    RequireAffinityMatch: true,
    Plan: plan,
    Options: '{~D:Record.Operation.options~}',
    CanHandBack: true,
  });
  flow.repeatWhile('if-handed-back', [sync('Report'), '==', HANDED_BACK]);
}
