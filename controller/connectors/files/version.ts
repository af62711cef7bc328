import { statSync, type BigIntStats } from 'node:fs';
import { open } from 'node:fs/promises';
import { extname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { count } from '../../support/collections.ts';
import { messageOf } from '../../support/redact.ts';
import { marksItsEnd } from './formats.ts';
import type { FileSpec } from './spec.ts';

const SETTLE_MS = 1000;
/** Where a missing end would delete rows or cut a value, or the file has been seen to change. */
const CAUTIOUS_SETTLE_MS = 5000;
export const MAX_CHANGING_MS = 60_000;
const POLL_MS = 100;
/** Programs write in blocks of a multiple of this size. */
const BLOCK_BYTES = 4096n;

/** What is at a path at one moment. Undefined if nothing is. */
export type Version = BigIntStats | undefined;

export function versionOf(path: string): Version {
  return statSync(path, { bigint: true, throwIfNoEntry: false });
}

export function isSameVersion(a: Version, b: Version): boolean {
  return a?.ino === b?.ino && a?.size === b?.size && a?.mtimeNs === b?.mtimeNs && a?.ctimeNs === b?.ctimeNs;
}

/** A file as it was when a run found it. The name in `spec` is its own, and never a pattern. */
export interface FoundFile<Spec extends FileSpec = FileSpec> {
  path: string;
  version: Version;
  spec: Spec;
}

export function requireUnchanged({ path, version, spec }: FoundFile): void {
  if (!isSameVersion(version, versionOf(path)))
    throw new Error(`${spec.file} changed during the run. Run it again when the file is whole`);
}

/** Gives what `read` does if the file is still the one that was found, and names the file in any error. */
export async function fromVersion<T>(file: FoundFile, read: () => Promise<T> | T): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw new Error(`${file.spec.file}: ${messageOf(error)}`, { cause: error });
  } finally {
    // What cannot be parsed may be what a writer has half done.
    requireUnchanged(file);
  }
}

/** The same for each page of a reading, and for its end. */
export async function* pagesFromVersion<Page>(file: FoundFile, pages: AsyncGenerator<Page>): AsyncGenerator<Page> {
  try {
    for (;;) {
      const next = await fromVersion(file, () => pages.next());
      if (next.done) return;
      yield next.value;
    }
  } finally {
    await pages.return(undefined);
  }
}

export interface Waiting {
  /** Whether rows that the file lacks will be deleted. */
  deleting: boolean;
  /** Throws if the run is to stop. */
  progress?: (message?: string) => void;
}

/** Waits until whatever was writing the file seems to have finished. Nothing in a text file marks its end. */
export async function settledVersion(path: string, spec: FileSpec, { deleting, progress }: Waiting): Promise<Version> {
  const hasEnd = marksItsEnd(spec);
  const started = Date.now();
  for (let changes = 0; ; changes++) {
    const version = versionOf(path);
    if (version && !version.isFile()) throw notAFile(spec, version);
    if (!version || spec.settleSeconds === 0) return version;
    const midLine = !hasEnd && (await endsMidLine(path, version));
    const cautious = changes > 0 || midLine || version.size === 0n || (deleting && !hasEnd);
    const until = quietUntil(Number(version.mtimeMs), spec, cautious);
    if (Date.now() < until) progress?.(`waiting for ${spec.file} to stay unchanged`);

    while (Date.now() < until && isSameVersion(version, versionOf(path))) {
      await sleep(POLL_MS);
      progress?.();
    }
    if (isSameVersion(version, versionOf(path))) {
      if (midLine && version.size % BLOCK_BYTES === 0n) throw cutShort(spec, version.size);
      return version;
    }
    if (Date.now() - started > MAX_CHANGING_MS)
      throw new Error(`${spec.file} is still being written after a minute. Run it again when the file is whole`);
  }
}

/** Waits for a file that was just removed from one of a pattern's folders to be written again, or for the next to come. */
export async function settledFolders(changedMs: number, spec: FileSpec, { progress }: Waiting): Promise<void> {
  const until = quietUntil(changedMs, spec, true);
  while (Date.now() < until) {
    progress?.(`waiting for the files that match ${spec.file} to stay the same`);
    await sleep(POLL_MS);
  }
}

function quietUntil(changedMs: number, { settleSeconds }: FileSpec, cautious: boolean): number {
  const usual = cautious ? CAUTIOUS_SETTLE_MS : SETTLE_MS;
  // What is dated in the future is watched for the whole time.
  return Math.min(changedMs, Date.now()) + (settleSeconds === undefined ? usual : settleSeconds * 1000);
}

async function endsMidLine(path: string, { size }: BigIntStats): Promise<boolean> {
  if (size === 0n) return false;
  const file = await open(path);
  try {
    const { buffer } = await file.read(Buffer.alloc(2), 0, 2, Math.max(0, Number(size) - 2));
    // In UTF-16 a zero byte may follow the line end.
    return !/[\r\n]\0?$/.test(buffer.toString('latin1'));
  } finally {
    await file.close();
  }
}

function notAFile({ file }: FileSpec, found: BigIntStats): Error {
  const advice = `, but a folder. A source can name the files in it by a pattern, such as ${file}/*${extname(file)}`;
  return new Error(`${file} is not a file${found.isDirectory() ? advice : ''}`);
}

function cutShort({ file }: FileSpec, size: bigint): Error {
  return new Error(
    `${file} stops within a line after exactly ${count(Number(size), 'byte')}, as a file does whose writer has paused ` +
      'or died. If it is whole, end its last line, or set settleSeconds to 0',
  );
}
