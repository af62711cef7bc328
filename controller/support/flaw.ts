import type { z } from 'zod';

export type Path = readonly (string | number)[];

/** Something wrong with a value, and where in that value it is. */
export interface Flaw {
  path: Path;
  message: string;
}

export function under(prefix: Path, flaws: readonly Flaw[]): Flaw[] {
  return flaws.map(({ path, message }) => ({ path: [...prefix, ...path], message }));
}

/** Each check is a condition and, for when it holds, a flaw. */
export function flawsIf(...checks: [holds: unknown, path: Path, message: string][]): Flaw[] {
  return checks.filter(([holds]) => holds).map(([, path, message]) => ({ path, message }));
}

export function formatPath(path: Path): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step)).join('');
}

/** A schema's refinement, from a function that lists flaws. Text alone is a flaw of the whole value. */
export function refinement<T>(
  find: (value: T) => readonly (Flaw | string)[],
): (value: T, context: z.RefinementCtx) => void {
  return (value, context) => {
    for (const found of find(value)) {
      const { path, message } = typeof found === 'string' ? { path: [], message: found } : found;
      context.addIssue({ code: 'custom', path: [...path], message });
    }
  };
}
