import { writeFile } from 'node:fs/promises';
import { generateKeyFile } from '../../secrets/age.ts';
import type { OutputOptions } from '../options.ts';
import { printResult } from '../terminal.ts';

export default async function keygen(options: OutputOptions, file: string): Promise<number> {
  const { keyFile, recipient } = await generateKeyFile();
  // Never over another key: what was encrypted for that one could not be opened again.
  await writeFile(file, keyFile, { flag: 'wx', mode: 0o600 });
  printResult(options, { recipient }, () => [recipient]);
  return 0;
}
