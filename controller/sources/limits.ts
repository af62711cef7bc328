import { count } from '../support/collections.ts';
import { IGNORE_FILE } from './file-names.ts';

const MIB = 1024 * 1024;

export const MAX_FILE_BYTES = 10 * MIB;
export const MAX_FILES = 50_000;
export const MAX_TOTAL_BYTES = 200 * MIB;

/** Gives a function to call with each file before any is read. It throws at the first file that passes a limit. */
export function fileBudget(): (path: string, size: number) => void {
  let files = 0;
  let bytes = 0;
  return (path, size) => {
    const refuse = (limit: string): never => {
      throw new Error(`${path} passes the limit of ${limit}. List what is no manifest in ${IGNORE_FILE}.`);
    };
    if (size > MAX_FILE_BYTES) refuse(`${MAX_FILE_BYTES / MIB} MiB for one file`);
    if (++files > MAX_FILES) refuse(`${count(MAX_FILES, 'file')} in one source`);
    if ((bytes += size) > MAX_TOTAL_BYTES) refuse(`${MAX_TOTAL_BYTES / MIB} MiB for all files together`);
  };
}
