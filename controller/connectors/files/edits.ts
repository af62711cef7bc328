import { messageOf } from '../../support/redact.ts';
import type { ConnectorRun } from '../connector.ts';
import { parseWrite, type Cells, type Writes } from '../target.ts';
import { replaceFile } from './replace.ts';
import type { FileTargetSpec } from './spec.ts';
import type { FoundFile } from './version.ts';

/** A run's writes, as a file needs them that is written afresh from its first row to its last. */
export interface Edits {
  isDeleted(id: number): boolean;
  /** The cells that change, if any do. */
  updateOf(id: number): Cells | undefined;
  inserts(): Iterable<Cells>;
  updates(): Iterable<Cells>;
}

/** Replaces the file with the draft that `write` makes, unless it is there and no row differs. */
export async function applyWrites(
  run: ConnectorRun,
  { path, version, spec }: FoundFile<FileTargetSpec>,
  writes: Writes,
  write: (draft: string, edits: Edits) => Promise<void>,
): Promise<void> {
  const counts = { inserted: writes.inserts.length, updated: writes.updates.length, deleted: writes.deletes.length };
  if (version?.size && counts.inserted + counts.updated + counts.deleted === 0) return;
  try {
    await replaceFile(path, version, async (draft) => {
      await write(draft, editsOf(writes));
      run.progress();
    });
  } catch (error) {
    const message = messageOf(error);
    throw new Error(message.startsWith(spec.file) ? message : `${spec.file}: ${message}`, { cause: error });
  }
  Object.assign(run.report, counts);
}

function editsOf({ inserts, updates, deletes }: Writes): Edits {
  const changed = new Map(Array.from(updates, (text, position) => [Number(parseWrite(text).id), position]));
  const gone = new Set(Array.from(deletes, (text) => Number(parseWrite(text).id)));
  return {
    isDeleted: (id) => gone.has(id),
    updateOf(id) {
      const position = changed.get(id);
      return position === undefined ? undefined : parseWrite(updates.at(position)).cells;
    },
    inserts: () => cellsIn(inserts),
    updates: () => cellsIn(updates),
  };
}

function* cellsIn(writes: Iterable<string>): Generator<Cells> {
  for (const text of writes) yield parseWrite(text).cells;
}
