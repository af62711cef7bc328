import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { conceal } from '../support/redact.ts';
import type { SecretReference } from './reference.ts';

/** Gives a secret's current value, and hides it in all output from then on. Rejects when there is none. */
export type Secrets = (reference: SecretReference) => Promise<string>;

export interface SecretPlaces {
  env: Readonly<Record<string, string | undefined>>;
  secretsDir?: string;
  ageKey?: string;
}

export function secretsFrom({ env, secretsDir, ageKey }: SecretPlaces): Secrets {
  async function named(name: string): Promise<string> {
    const variable = `MESHOPS_SECRET_${name}`;
    // A CI system sets a secret that it does not have to empty text.
    const value = env[variable] || (secretsDir && (await readText(join(secretsDir, name)).catch(unlessMissing)));
    if (!value) throw new Error(`secret ${name} is not set: set ${variable}, or put a file ${name} in --secrets-dir`);
    return value;
  }

  async function decrypted(ciphertext: string): Promise<string> {
    const keyFile = ageKey ? await readText(ageKey) : env.MESHOPS_AGE_KEY;
    if (!keyFile) throw new Error('an encrypted value needs a key: give --age-key FILE, or set MESHOPS_AGE_KEY');
    return (await import('./age.ts')).decrypt(ciphertext, keyFile);
  }

  return async (reference) =>
    conceal(await ('secret' in reference ? named(reference.secret) : decrypted(reference.age)));
}

/** Editors and `echo` end a file with a line break, which is no part of the secret. */
export function secretText(bytes: Uint8Array): string {
  return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r?\n$/, '');
}

async function readText(path: string): Promise<string> {
  return secretText(await readFile(path));
}

export function unlessMissing(error: unknown): undefined {
  if (!(error instanceof Error && 'code' in error && error.code === 'ENOENT')) throw error;
}
