import { z } from 'zod';
import { KINDS } from '../kinds/index.ts';
import { labels } from '../kinds/metadata.ts';
import { projectKind } from '../kinds/project.ts';
import { parseJson } from '../mesh/http.ts';
import type { ResourceId } from '../mesh/names.ts';
import { isRecord } from '../support/collections.ts';
import { digest } from '../support/digest.ts';
import type { Api } from './api.ts';
import { collectionPath } from './names.ts';
import { resourceStatus } from './status-schema.ts';

const PAGE_SIZE = 500;
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** A resource as the API server holds it. */
export const stored = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({
    name: z.string(),
    uid: z.string(),
    resourceVersion: z.string(),
    generation: z.number(),
    creationTimestamp: z.string(),
    deletionTimestamp: z.string().optional(),
    labels: labels.default({}),
    annotations: labels.default({}),
  }),
  spec: z.unknown().optional(),
  status: resourceStatus.catch({}),
});
export type Stored = z.infer<typeof stored>;

const page = z.object({ items: z.array(stored), metadata: z.object({ continue: z.string().optional() }) });

export function idOf({ kind, metadata }: Stored): ResourceId {
  return `${kind}/${metadata.name}`;
}

/** What a user wrote, less other tools' annotations: kubectl keeps a copy of the whole resource in one. */
export function manifestOf({ apiVersion, kind, metadata: { name, labels, annotations }, spec }: Stored): unknown {
  const own = Object.entries(annotations).filter(([key]) => /^meshops\b/.test(key));
  const applied = parseJson(annotations[LAST_APPLIED] ?? '');
  const metadata = { name, labels, annotations: Object.fromEntries(own) };
  return { apiVersion, kind, metadata, spec: isRecord(applied) ? withNulls(spec, applied.spec) : spec };
}

/** A client-side apply takes a null to mean "remove this key", which would widen a Filter. Its copy still has it. */
function withNulls(value: unknown, applied: unknown): unknown {
  if (Array.isArray(value) && Array.isArray(applied) && value.length === applied.length)
    return value.map((item, index) => withNulls(item, applied[index]));
  if (!isRecord(value) || !isRecord(applied)) return value;
  const nulls = Object.entries(applied).filter(([, inner]) => inner === null);
  const kept = Object.entries(value).map(([key, inner]) => [key, withNulls(inner, applied[key])] as const);
  return Object.fromEntries([...nulls, ...kept]);
}

/** Differs after each new spec. */
export function versionOf({ metadata }: Stored): string {
  return `${metadata.uid} ${metadata.generation}`;
}

/** Differs after any change that matters to a mesh, and not after a write to the status. */
export function fingerprintOf(resource: Stored): string {
  return digest([versionOf(resource), manifestOf(resource)]);
}

/** One that waits for another tool's finalizer is already gone, as far as meshops is concerned. */
export function isPresent({ metadata }: Stored): boolean {
  return metadata.deletionTimestamp === undefined;
}

/** Every resource of the namespace, oldest first. Rejects unless every page of every kind could be read. */
export async function listResources(api: Api, signal: AbortSignal): Promise<Stored[]> {
  async function list(kind: string, from = ''): Promise<Stored[]> {
    const path = `${collectionPath(api.namespace, kind)}?limit=${PAGE_SIZE}&continue=${encodeURIComponent(from)}`;
    const { items, metadata } = await api.json({ method: 'GET', path, signal }, page);
    return metadata.continue ? [...items, ...(await list(kind, metadata.continue))] : items;
  }
  const members = await Promise.all(KINDS.filter((kind) => kind !== projectKind).map(({ name }) => list(name)));
  // Last, so that resources deleted after their Project are never seen missing from a Project that still stands.
  const projects = await list(projectKind.name);
  const age = (resource: Stored): string => `${resource.metadata.creationTimestamp} ${idOf(resource)}`;
  return [...projects, ...members.flat()].filter(isPresent).sort((a, b) => (age(a) < age(b) ? -1 : 1));
}
