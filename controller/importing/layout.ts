import { KINDS } from '../kinds/index.ts';
import { literal, manifestText, type NewManifest } from '../manifests/write.ts';
import { groupBy, isRecord } from '../support/collections.ts';
import type { Draft, Drafts } from './drafts.ts';

const SHARED_FILES: Record<string, string> = {
  Project: 'project.yaml',
  Mesh: 'project.yaml',
  Connection: 'connections.yaml',
};

/** The manifest with its notes above it, and with no text that would be taken for a variable. */
export function asWritten({ manifest, notes }: Draft): NewManifest {
  // Variables are not filled in within the Project itself.
  const spec = manifest.kind === 'Project' ? manifest.spec : literal(manifest.spec);
  const lines = [manifest.comment, ...notes.map(({ level, message }) => `${level.toUpperCase()}: ${message}`)];
  return {
    ...manifest,
    spec: isRecord(spec) ? spec : undefined,
    comment: lines.filter(Boolean).join('\n') || undefined,
  };
}

/** The text of each file, by its path. The same drafts give the same files, in whatever order they were made. */
export function filesOf({ kept }: Drafts): Record<string, string> {
  const rank = ({ kind }: NewManifest): number => KINDS.findIndex(({ name }) => name === kind);
  const manifests = [...kept.values()]
    .map(asWritten)
    .sort((a, b) => rank(a) - rank(b) || a.metadata.name.localeCompare(b.metadata.name, 'en'));
  return Object.fromEntries([...groupBy(manifests, pathOf)].map(([path, some]) => [path, manifestText(some)]));
}

function pathOf({ kind, metadata }: NewManifest): string {
  const folder = kind === 'Batch' ? 'batches' : `${kind.toLowerCase()}s`;
  return SHARED_FILES[kind] ?? `${folder}/${metadata.name}.yaml`;
}
