import { stringify } from 'yaml';
import { projectLoader, type LoadOptions } from '../../controller/manifests/load.ts';
import { formatDiagnostic } from '../../controller/manifests/located-diagnostic.ts';
import { digest } from '../../controller/support/digest.ts';

export type Spec = Record<string, unknown>;

export interface Doc {
  apiVersion: string;
  kind: string;
  metadata: { name: string; labels?: Spec; annotations?: Spec };
  spec: Spec;
}

export function doc(kind: string, name: string, spec: Spec = {}, metadata: Omit<Doc['metadata'], 'name'> = {}): Doc {
  return { apiVersion: 'meshops.dev/v1', kind, metadata: { name, ...metadata }, spec };
}

export function annotated(resource: Doc, annotations: Record<string, string>): Doc {
  const prefixed = Object.entries(annotations).map(([key, value]) => [`meshops.dev/${key}`, value] as const);
  return { ...resource, metadata: { ...resource.metadata, annotations: Object.fromEntries(prefixed) } };
}

export const yamlOf = (docs: readonly Doc[]) =>
  docs.map((one) => stringify(one, { aliasDuplicateObjects: false, compat: 'yaml-1.1' })).join('---\n');

/** `{~D:Record.column~}`. */
export const of = (column: string, scope = 'Record') => `{~D:${scope}.${column}~}`;

/** A table for a Schema, from `{ Title: 'string', Price: { type: 'decimal' } }`. */
export const table = (name: string, columns: Record<string, string | Spec>, rest: Spec = {}) => ({
  name,
  columns: Object.entries(columns).map(([column, type]) => ({
    name: column,
    ...(typeof type === 'string' ? { type } : type),
  })),
  ...rest,
});

export function load(files: Record<string, string | Uint8Array>, options: LoadOptions = { offline: true }) {
  const revision = {
    id: digest(files),
    files: Object.entries(files).map(([path, content]) => ({ path, bytes: Buffer.from(content) })),
  };
  const loaded = projectLoader(options)(revision);
  return { ...loaded, messages: loaded.problems.map(formatDiagnostic) };
}
