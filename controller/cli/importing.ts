import { basename, resolve } from 'node:path';
import { nameFrom, type Drafts, type Level, type Note } from '../importing/drafts.ts';
import { filesOf } from '../importing/layout.ts';
import { formatPosition } from '../manifests/located-diagnostic.ts';
import { writeManifests } from '../manifests/write.ts';
import { count, groupBy } from '../support/collections.ts';
import type { ImportOptions } from './import-options.ts';
import { paint, printResult } from './terminal.ts';

const LEVELS: Level[] = ['left out', 'changed', 'to do'];

export function projectName({ project, out }: ImportOptions): string {
  if (project === undefined) return nameFrom(basename(resolve(out)), 'imported');
  if (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(project)) return project;
  throw new Error('--project must be at most 63 lower-case letters, digits and "-"');
}

/** Writes the manifests, and tells what they lack. With nothing `worthWriting` it only tells, and gives exit code 1. */
export async function deliver(drafts: Drafts, options: ImportOptions, worthWriting: boolean): Promise<number> {
  const files = worthWriting ? await writeManifests(options.out, filesOf(drafts)) : [];
  const kept = worthWriting ? [...drafts.kept] : [];
  const notes = [
    ...drafts.notes,
    ...kept.flatMap(([resource, draft]) => draft.notes.map((one) => ({ ...one, resource }))),
  ];
  const result = { project: projectName(options), files, resources: kept.map(([id]) => id).sort(), notes };

  const kinds = groupBy(result.resources, (id) => id.replace(/\/.*/, ''));
  const tally = [...kinds].map(([kind, { length }]) => `${kind} ${length}`).join(', ');
  printResult(options, result, () => [
    ...LEVELS.flatMap((level) => renderNotes(level, notes)),
    worthWriting
      ? paint('green', `✓ Wrote ${count(kept.length, 'resource')} to ${options.out}: ${tally}.`)
      : paint('red', '✗ Nothing could be carried over, so nothing was written.'),
  ]);
  return worthWriting ? 0 : 1;
}

function renderNotes(level: Level, all: readonly Note[]): string[] {
  const lines = all
    .filter((note) => note.level === level)
    .map((note) =>
      paint(undefined, `  ${[formatPosition(note), note.subject, note.message].filter(Boolean).join(': ')}`),
    );
  return lines.length ? [paint('yellow', `${level.replace(/^./, (initial) => initial.toUpperCase())}:`), ...lines] : [];
}
