import { z } from 'zod';
import { isRecord } from '../support/collections.ts';
import type { Diagnostic, Path } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';
import { isTemplate } from './variables.ts';

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

const UNITS: Record<string, string> = { string: ' characters', array: ' items' };

export type Checked<T> = { value: T; diagnostics?: undefined } | { value?: undefined; diagnostics: Diagnostic[] };

/** Holds a value to a schema. Its messages quote a wrong choice, but no other value: that could be a secret. */
export function check<T>(schema: z.ZodType<T>, value: unknown, path: Path): Checked<T> {
  const result = schema.safeParse(value, { error: explain });
  return result.success
    ? { value: result.data }
    : { diagnostics: result.error.issues.flatMap((issue) => toDiagnostics(issue, path)) };
}

function toDiagnostics(issue: z.core.$ZodIssue, above: Path): Diagnostic[] {
  const path = [...above, ...issue.path.map((step) => (typeof step === 'number' ? step : String(step)))];
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => toDiagnostics(inner, path));
  const meant = issue.code === 'invalid_union' ? likeliest(issue.errors) : undefined;
  if (meant) return meant.flatMap((inner) => toDiagnostics(inner, path));
  if (issue.code !== 'unrecognized_keys') return [{ path, message: issue.message }];
  const messages = issue.message.split('\n');
  return issue.keys.map((key, index) => ({ path: [...path, key], message: messages[index] ?? '' }));
}

/**
 * Of the forms that a value could take, the faults of the one that knows most of its fields. Forms that are maps are
 * joined with `z.xor`, as `z.union` may report the faults of one of them alone, and of the wrong one.
 */
function likeliest(forms: readonly z.core.$ZodIssue[][]): z.core.$ZodIssue[] | undefined {
  const own = (issues: z.core.$ZodIssue[]): z.core.$ZodIssue[] => issues.filter(({ path }) => !path.length);
  const unknown = (issues: z.core.$ZodIssue[]): number =>
    own(issues).flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue.keys : [])).length;
  return forms
    .filter((issues) => !own(issues).some(({ code }) => /^invalid_(type|value|union)$/.test(code)))
    .sort((a, b) => unknown(a) - unknown(b) || a.length - b.length)[0];
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  const { input } = issue;
  switch (issue.code) {
    case 'invalid_type':
      return input === undefined ? 'is required' : wrongType(issue.expected, input);
    case 'invalid_value':
      return wrongChoice(issue.values, input);
    case 'invalid_union':
      if (input === undefined) return 'is required';
      if (!issue.discriminator || !isRecord(input)) return `cannot be ${typeName(input)}${quotingHint(input)}`;
      return wrongChoice(z.array(z.unknown()).catch([]).parse(issue.options), input[issue.discriminator]);
    case 'unrecognized_keys': {
      // One line for each key. The keys that are there only to be refused are no suggestion.
      const shape: z.ZodRawShape = issue.inst instanceof z.ZodObject ? issue.inst.shape : {};
      const known = Object.keys(shape).filter((key) => !isRefused(shape[key]));
      return issue.keys
        .map((key) => `unknown field.${suggest(key, known) || ` The fields are ${known.join(', ')}`}`)
        .join('\n');
    }
    case 'too_small':
      if (issue.origin !== 'number' && issue.minimum === 1) return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}${UNITS[issue.origin] ?? ''}`;
    default:
      return undefined;
  }
}

function isRefused(field: unknown): boolean {
  return field instanceof z.ZodOptional && field.unwrap() instanceof z.ZodNever;
}

function wrongType(expected: string, input: unknown): string {
  const wanted = TYPE_NAMES[expected] ?? expected;
  if (expected === 'int') return `must be ${wanted}`;
  const quotable = expected === 'string' && (typeof input === 'number' || typeof input === 'boolean');
  const padded = expected === 'number' && typeof input === 'string' && !Number.isNaN(Number(input));
  const hint = quotable
    ? '. Put it in quotes'
    : padded
      ? '. Write it plainly: no quotes, and no extra zeros'
      : quotingHint(input);
  return `must be ${wanted}, not ${typeName(input)}${hint}`;
}

function wrongChoice(choices: readonly unknown[], input: unknown): string {
  const names = [...new Set(choices.map(String))];
  const allowed = names.length > 1 ? `one of ${names.join(', ')}` : names.join();
  if (input === undefined) return `is required, and must be ${allowed}`;
  return typeof input === 'string'
    ? `must be ${allowed}, not "${input}".${suggest(input, names)}`
    : `must be ${allowed}`;
}

function quotingHint(input: unknown): string {
  return isRecord(input) && isTemplate(Object.keys(input)[0]) ? '. Put the template in quotes' : '';
}

function typeName(value: unknown): string {
  if (value === null) return 'null';
  return TYPE_NAMES[Array.isArray(value) ? 'array' : typeof value] ?? typeof value;
}
