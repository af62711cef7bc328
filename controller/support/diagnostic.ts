import type { z } from 'zod';

export type Path = readonly (string | number)[];

/** Something wrong with a value, and where in that value it is. */
export interface Diagnostic {
  path: Path;
  message: string;
  /** What it may be wrong for want of: a resource's id, or `variable/NAME`. */
  lacks?: string | undefined;
}

export function under(prefix: Path, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.map(({ path, message }) => ({ path: [...prefix, ...path], message }));
}

/** Each check is a condition and, for when it holds, a diagnostic. */
export function diagnosticsIf(...checks: [holds: unknown, path: Path, message: string][]): Diagnostic[] {
  return checks.filter(([holds]) => holds).map(([, path, message]) => ({ path, message }));
}

export function formatPath(path: Path): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step)).join('');
}

/** A schema's refinement, from a function that lists diagnostics. Text alone is a diagnostic of the whole value. */
export function refinement<T>(
  find: (value: T) => readonly (Diagnostic | string)[],
): (value: T, context: z.RefinementCtx) => void {
  return (value, context) => {
    for (const found of find(value)) {
      const { path, message } = typeof found === 'string' ? { path: [], message: found } : found;
      context.addIssue({ code: 'custom', path: [...path], message });
    }
  };
}

export function failIfAny(diagnostics: readonly Diagnostic[]): void {
  const text = diagnostics.map(({ path, message }) => `${formatPath(path)}: ${message}`).join('; ');
  if (diagnostics[0]) throw about(diagnostics[0].path, new Error(text));
}

const errorPaths = new WeakMap<Error, Path>();

/** Notes which part of a spec an error is about, and gives it back with its type and message as they were. */
export function about<T>(path: Path, error: T): T {
  if (error instanceof Error) errorPaths.set(error, path);
  return error;
}

/** What `about` has noted of an error, or else of its cause. */
export function pathOfError(error: unknown): Path | undefined {
  return error instanceof Error ? (errorPaths.get(error) ?? pathOfError(error.cause)) : undefined;
}
