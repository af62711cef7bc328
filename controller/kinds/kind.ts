import type { z } from 'zod';
import type { Flow } from '../graphs/flow.ts';
import type { JobTable } from '../graphs/job.ts';
import type { LiveMesh } from '../mesh/live.ts';
import type { ResourceId, Stamp, TableRef } from '../mesh/names.ts';
import type { MeshObject } from '../mesh/objects/object.ts';
import type { Secrets } from '../secrets/store.ts';
import type { Binds } from '../sql/query.ts';
import { isRecord } from '../support/collections.ts';
import type { Diagnostic, Path } from '../support/diagnostic.ts';
import type { Metadata } from './metadata.ts';
import type { Reference, UncheckedSpec } from './references.ts';

/** One manifest, checked, with the variables of one mesh filled in. */
export interface Resource<Spec = unknown> extends Metadata {
  id: ResourceId;
  kind: Kind<Spec>;
  spec: Spec;
}

/** The resources of a Project that one mesh selects. Its own Mesh is one of them. */
export interface Scope {
  project: string;
  resources: ReadonlyMap<ResourceId, Resource>;
  meshId: ResourceId;
  /** The Project's defaults for the bind variables of queries. */
  binds?: Binds;
}

export interface Context extends Scope {
  live: LiveMesh;
  secrets: Secrets;
  /** A table as it will be once the plan is applied; or, when there will be none, words that say so. */
  table(ref: TableRef): JobTable | string;
}

/** An object that a resource wants, with the ids of those that must be in place first. */
export interface Wanted extends MeshObject {
  needs: readonly string[];
  /** The resource that it is listed under, when that is another. */
  resource?: ResourceId;
  /** Why it cannot be had, where that should not block the rest of the resource. */
  obstacle?: string;
}

/** Something that only one resource may lay claim to, unless all that do say `shared`. */
export interface Claim {
  what: string;
  path: Path;
  advice: string;
  /** Stated, one way or the other, by a claim to a table's rows. */
  shared?: boolean;
}

/** A diagnostic that lies between resources. Which of them it blocks depends on which was on the mesh first. */
export interface Conflict extends Diagnostic {
  /** Those that it is between. */
  claimants: readonly ResourceId[];
  /** Whether it is over a table's rows. A plan settles those by what the graphs on the mesh write. */
  overRows: boolean;
}

/** Rows on the move: alone a graph, and in a Batch a part of one. */
export interface Movement {
  summary: string;
  build: (flow: Flow) => void;
  endpoints: readonly Wanted[];
  /** The ids of its tables and endpoints. */
  needs: readonly string[];
  /** Of a Batch. */
  steps?: readonly ResourceId[];
}

/** Paths, here and in diagnostics, are within the spec. */
export interface Kind<Spec = unknown> {
  name: string;
  spec: z.ZodType<Spec>;
  /** Whether it has a graph, which `run`, a schedule, a test or a canary can start. */
  runnable?: boolean;
  /** Whether it only sets up the places that other resources use. */
  infrastructure?: boolean;
  /** Whether its objects say little about its manifest, so that `plan --base` shows the edits beside them. */
  showsEdits?: boolean;
  /** What `kubectl get` shows of a spec: each column's heading and field. */
  printerColumns?: Record<string, string>;
  /** Reads the spec loosely, so that a dangling reference is reported along with whatever else is wrong in it. */
  references?(spec: UncheckedSpec): Reference[];
  claims?(resource: Resource<Spec>): Claim[];
  /** What is wrong with it beside the other resources. Its references may dangle. */
  diagnostics?(resource: Resource<Spec>, scope: Scope): (Diagnostic | Conflict)[];
  /** Its references are known to resolve. Throws `DiagnosticsError` when it does not fit the mesh. */
  compile?(resource: Resource<Spec>, context: Context): Wanted[] | Promise<Wanted[]>;
  /** Present on the kinds that can be steps of a Batch. Throws as `compile` does. */
  movement?(resource: Resource<Spec>, context: Context): Movement;
}

export function kind<Spec>(definition: { spec: z.ZodType<Spec> } & Kind<NoInfer<Spec>>): Kind<Spec> {
  return definition;
}

export class DiagnosticsError extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(({ message }) => message).join('; '));
    this.diagnostics = diagnostics;
  }
}

export function throwIfAny(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length) throw new DiagnosticsError(diagnostics);
}

export function requireTable(context: Context, ref: TableRef, path: Path): JobTable {
  const table = context.table(ref);
  if (typeof table === 'string') throw new DiagnosticsError([{ path, message: table }]);
  return table;
}

export function isKind<Spec>(resource: Resource | undefined, wanted: Kind<Spec>): resource is Resource<Spec> {
  return resource?.kind === wanted;
}

export function find<Spec>({ resources }: Scope, wanted: Kind<Spec>, name: string): Resource<Spec> {
  const found = resources.get(`${wanted.name}/${name}`);
  if (!isKind(found, wanted)) throw new Error(`there is no ${wanted.name} "${name}"`);
  return found;
}

export function isPaused(resource: Resource | undefined): boolean {
  return resource?.annotations['meshops.dev/reconcile'] !== undefined;
}

export function isSuspended(resource: Resource | undefined): boolean {
  return isRecord(resource?.spec) && resource.spec.suspend === true;
}

export function isScheduled({ spec }: Resource): boolean {
  return isRecord(spec) && Boolean(spec.schedule);
}

export function stampOf({ id, annotations }: Resource, { project }: Scope): Stamp {
  return { project, resource: id, keep: annotations['meshops.dev/prune'] === 'never' };
}
