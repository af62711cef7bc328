import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeManifests } from '../manifests/write.ts';
import { isHidden } from '../sources/file-names.ts';
import { exampleFiles, MANIFESTS, toolingFiles } from './starter.ts';

export interface WrittenStarter {
  written: string[];
  /** The files that were there already, from the directory. */
  kept: string[];
  hasManifests: boolean;
}

/** Writes an example Project and its tooling. No file is overwritten. */
export async function writeStarter(directory: string, name: string, installFrom?: string): Promise<WrittenStarter> {
  // Manifests that are there, such as those of an export, get only the tooling.
  const manifests = join(directory, MANIFESTS);
  const hasManifests = existsSync(manifests) && !readdirSync(manifests).every(isHidden);
  const files = { ...(hasManifests ? {} : await exampleFiles(name)), ...(await toolingFiles(installFrom)) };
  const kept = Object.keys(files).filter((file) => lstatSync(join(directory, file), { throwIfNoEntry: false }));
  const fresh = Object.entries(files).filter(([file]) => !kept.includes(file));
  const written = await writeManifests(directory, Object.fromEntries(fresh));

  return { written, kept, hasManifests };
}
