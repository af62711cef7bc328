import { buffer } from 'node:stream/consumers';
import { encrypt as encryptValue } from '../../secrets/age.ts';
import { secretText } from '../../secrets/store.ts';
import type { OutputOptions } from '../options.ts';
import { printResult, warn } from '../terminal.ts';

export default async function encrypt(options: OutputOptions & { recipient: string[] }): Promise<number> {
  if (process.stdin.isTTY) warn('Type the value, then Enter and Ctrl-D.');
  const value = secretText(await buffer(process.stdin));
  if (value === '') throw new Error('there was nothing to encrypt on standard input');
  const age = await encryptValue(value, options.recipient);
  printResult(options, { age }, () => [`{ age: "${age}" }`]);
  return 0;
}
