import { isSecretReference } from '../../secrets/reference.ts';
import type { Secrets } from '../../secrets/store.ts';
import { isRecord } from '../../support/collections.ts';
import type { Diagnostic, Path } from '../../support/diagnostic.ts';
import { digest } from '../../support/digest.ts';
import { conceal } from '../../support/redact.ts';

export type Options = Record<string, unknown>;

const SECRET_KEY = /(password|passwd|secret|token|api[-_]?key|private[-_]?key|authorization)$/i;
/** Shorter text is more likely a word, such as the name of a parameter, and hiding it would garble all output. */
const SHORTEST_GUESSED_SECRET = 8;

/** A mistyped reference would reach the module as it stands. */
export function optionDiagnostics(options: Options): Diagnostic[] {
  function within(value: unknown, path: Path): Diagnostic[] {
    if (typeof value !== 'object' || value === null || isSecretReference(value)) return [];
    const keys = Object.keys(value);
    const isMistyped = 'secret' in value && !isRecord(value.secret);
    if (isMistyped || (keys.join() === 'age' && 'age' in value && typeof value.age === 'string'))
      return [{ path, message: 'must be { secret: NAME } or { age: CIPHERTEXT }' }];
    return Object.entries(value).flatMap(([key, inner]) =>
      within(inner, [...path, Array.isArray(value) ? Number(key) : key]),
    );
  }
  return Object.entries(options).flatMap(([key, value]) => within(value, [key]));
}

/** The options with the value of each secret. From now on those are hidden in all output, as is one that was typed in. */
export async function revealOptions(options: Options, secrets: Secrets): Promise<Options> {
  async function reveal(value: unknown, key: string): Promise<unknown> {
    if (isSecretReference(value)) return concealAsPrinted(await secrets(value));
    if (Array.isArray(value)) return Promise.all(value.map((item) => reveal(item, key)));
    if (isRecord(value)) return revealOptions(value, secrets);
    const isTypedIn = typeof value === 'string' && value.length >= SHORTEST_GUESSED_SECRET && SECRET_KEY.test(key);
    return isTypedIn ? concealAsPrinted(value) : value;
  }
  const entries = Object.entries(options).map(async ([key, value]) => [key, await reveal(value, key)] as const);
  return Object.fromEntries(await Promise.all(entries));
}

/** Also as `console.log` escapes it, as a form or Basic authentication encodes it, and line by line. */
function concealAsPrinted(secret: string): string {
  const lines = secret.split(/\r?\n/).filter(({ length }) => length >= SHORTEST_GUESSED_SECRET);
  for (const text of [secret, ...lines]) {
    conceal(text);
    conceal(text.replace(/[\\']/g, '\\$&'));
    conceal(text.replaceAll('\\', '\\\\'));
  }
  conceal(new URLSearchParams({ '': secret }).toString().slice(1));
  for (const form of base64Forms(secret)) conceal(form);
  return secret;
}

/** Base64 spells the same bytes in three ways, by what comes before them. Each is cut to the digits that are only theirs. */
function base64Forms(secret: string): string[] {
  const forms = [0, 1, 2].map((before) => {
    const bytes = Buffer.from(' '.repeat(before) + secret);
    return bytes.toString('base64').slice(Math.ceil((before * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
  return forms.filter(({ length }) => length >= SHORTEST_GUESSED_SECRET);
}

/** The same for the same options, in whatever order they are written. */
export function optionsDigest(options: Options = {}): string {
  const sorted = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(sorted);
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.keys(value)
        .sort()
        .map((key) => [key, sorted(value[key])]),
    );
  };
  return digest(sorted(options), 8);
}
