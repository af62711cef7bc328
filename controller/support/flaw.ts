export type Path = readonly (string | number)[];

/** Something wrong with a value, and where in that value it is. */
export interface Flaw {
  path: Path;
  message: string;
}

export function under(prefix: Path, flaws: readonly Flaw[]): Flaw[] {
  return flaws.map(({ path, message }) => ({ path: [...prefix, ...path], message }));
}

export function formatPath(path: Path): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step)).join('');
}
