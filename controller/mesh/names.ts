import { z } from 'zod';
import { digest } from '../support/digest.ts';

/** `Kind/name`. */
export type ResourceId = string;

/** Who an object on a mesh belongs to. `keep` outlives the manifest that said `prune: never`. */
export interface Stamp {
  project: string;
  resource: ResourceId;
  keep: boolean;
}

export interface ConnectionRef {
  beacon: string;
  slug: string;
}

export interface TableRef extends ConnectionRef {
  table: string;
}

/** The name under which a databeacon serves a connection's tables. */
export function slugOf(name: string): string {
  return name
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 64);
}

export function connectionKey({ beacon, slug }: ConnectionRef): string {
  return `${beacon}/${slug}`;
}

export function tableKey(ref: TableRef): string {
  return `${connectionKey(ref)}/${ref.table}`;
}

/** A Project's name holds no dot, so no two Projects or kinds can arrive at one hash. */
export function graphHash(project: string, resource: ResourceId): string {
  return `meshops.${project}.${resource.replace('/', '.').toLowerCase()}`;
}

export function ledgerHash(project: string): string {
  return `meshops.${project}.ledger`;
}

/** The inverse of `graphHash`. */
export function parseGraphHash(hash: string): { project: string; resource: ResourceId } | undefined {
  const [, project, initial, kind, name] = /^meshops\.([^.]+)\.([a-z])([a-z]+)\.(.+)$/.exec(hash) ?? [];
  return project && initial
    ? { project, resource: `${initial.toUpperCase()}${String(kind)}/${String(name)}` }
    : undefined;
}

/** A config row has no room for labels, so its 36-character GUID is its stamp. */
export function rowGuid({ project, resource, keep }: Stamp): string {
  return `meshops${keep ? '+' : '-'}${digest(project, 12)}-${resourceMark(resource)}`;
}

export function resourceMark(resource: ResourceId): string {
  return digest(resource, 15);
}

export function parseRowGuid(
  guid: string,
  project: string,
): { ours: boolean; mark: string; keep: boolean } | undefined {
  const [, flag, projectMark, mark] = /^meshops([+-])([0-9a-f]{12})-([0-9a-f]{15})$/.exec(guid) ?? [];
  return mark ? { ours: projectMark === digest(project, 12), mark, keep: flag === '+' } : undefined;
}

export const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** The Data Mapper puts table and column names into URLs and SQL as they are. */
export const identifier = z
  .string()
  .max(128)
  .regex(IDENTIFIER, 'must be letters, digits and underscores, and not start with a digit');
