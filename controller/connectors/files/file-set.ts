import { isPattern } from '../../support/patterns.ts';
import { confined } from './confine.ts';
import { listFiles, type Listing } from './listing.ts';
import type { FileSpec } from './spec.ts';
import {
  MAX_CHANGING_MS,
  requireUnchanged,
  settledFolders,
  settledVersion,
  versionOf,
  type FoundFile,
  type Waiting,
} from './version.ts';

/** The files of a source, each as it was when the run began. */
export interface FileSet {
  files: [FoundFile, ...FoundFile[]];
  /** Throws if one has changed or gone. For a run that deletes, also if there is a new one, whose rows it has not seen. */
  requireUnchanged(): Promise<void>;
}

/** Waits until whatever writes them seems to have finished. */
export async function findFiles(filesDir: string | undefined, spec: FileSpec, waiting: Waiting): Promise<FileSet> {
  const path = await confined(filesDir, spec.file);
  // A file's own name can have a * in it.
  if (isPattern(spec.file) && !versionOf(path)) return findMatches(filesDir, spec, waiting);
  const file = await settled(path, spec, waiting);
  return { files: [file], requireUnchanged: () => Promise.resolve() };
}

async function findMatches(filesDir: string | undefined, spec: FileSpec, waiting: Waiting): Promise<FileSet> {
  const started = Date.now();
  const list = (): Promise<Listing> => listFiles(filesDir, spec.file);
  for (;;) {
    const listing = await list();
    if (waiting.deleting) await settledFolders(listing.changedMs, spec, waiting);
    const found: FoundFile[] = [];
    for (const [path, file] of listing.files) found.push(await settled(path, { ...spec, file }, waiting));
    const newcomer = async (): Promise<string | undefined> =>
      waiting.deleting ? [...(await list()).files].find(([path]) => !listing.files.has(path))?.[1] : undefined;

    if ((await newcomer()) !== undefined) {
      if (Date.now() - started < MAX_CHANGING_MS) continue;
      throw new Error(
        `files that match ${spec.file} are still arriving after a minute. Run it again when all are there`,
      );
    }
    const [first, ...others] = found;
    if (!first) throw new Error(`no file in --files-dir matches ${spec.file}`);
    if (waiting.deleting && spec.settleSeconds !== 0) found.forEach(requireNotEmpty);
    return {
      files: [first, ...others],
      async requireUnchanged() {
        found.forEach(requireUnchanged);
        const name = await newcomer();
        if (name !== undefined)
          throw new Error(`${name} arrived during the run. Run it again when all files are there`);
      },
    };
  }
}

async function settled(path: string, spec: FileSpec, waiting: Waiting): Promise<FoundFile> {
  const version = await settledVersion(path, spec, waiting);
  if (!version) throw new Error(`there is no file ${spec.file} in --files-dir`);
  return { path, version, spec };
}

/** An empty file is valid JSON Lines, and is also what a failed export leaves. Among other files, no guard would notice. */
function requireNotEmpty({ version, spec }: FoundFile): void {
  if (version?.size === 0n)
    throw new Error(
      `${spec.file} is empty, as a file is whose writer has died. If it is whole, remove it or set settleSeconds to 0`,
    );
}
