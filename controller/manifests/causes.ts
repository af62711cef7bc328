import type { SourceFile } from '../sources/source.ts';
import { count, groupBy } from '../support/collections.ts';
import { formatDiagnostic, inFileOrder, type LocatedDiagnostic } from './located-diagnostic.ts';

/** Up to so many places that lack the same thing are each told. */
const MOST_REPEATS = 3;

/** A file of which some document could not be read, and the problem that says why. */
export interface BrokenFile extends SourceFile {
  cause: LocatedDiagnostic;
}

/** Those that others follow from come first. */
export function causesFirst(a: LocatedDiagnostic, b: LocatedDiagnostic): number {
  return Number(b.effects !== undefined) - Number(a.effects !== undefined) || inFileOrder(a, b);
}

/**
 * Folds each problem that follows from another into that one. A missing resource or variable follows from its own
 * mistake, or from a broken file that has its name. Where neither explains it, the first place that lacks it stands for
 * the others.
 */
export function foldEffects(
  problems: readonly LocatedDiagnostic[],
  broken: readonly BrokenFile[],
  invalid: ReadonlyMap<string, LocatedDiagnostic>,
): LocatedDiagnostic[] {
  const sorted = problems.toSorted(inFileOrder);
  const causeByWord = new Map(broken.flatMap(({ bytes, cause }) => wordsIn(bytes).map((word) => [word, cause])));
  const repeated = [...groupBy(sorted, ({ lacks }) => lacks)].filter(([, alike]) => alike.length > MOST_REPEATS);
  const firstToLack = new Map(
    repeated.map(([lacks, alike]) => [
      lacks,
      alike.find(({ message }) => message.includes(`no ${String(lacks)}`)) ?? alike[0],
    ]),
  );
  const known = new Set(sorted);

  function causeOf(problem: LocatedDiagnostic): LocatedDiagnostic | undefined {
    const { lacks } = problem;
    if (lacks === undefined) return undefined;
    const cause = invalid.get(lacks) ?? causeByWord.get(lacks.replace(/^\w+\//, '')) ?? firstToLack.get(lacks);
    if (!cause || cause === problem || !known.has(cause)) return undefined;
    // A resource can be invalid for want of a variable.
    return cause.lacks === lacks ? cause : (causeOf(cause) ?? cause);
  }

  const byCause = groupBy(sorted, causeOf);
  return (byCause.get(undefined) ?? [])
    .map((problem) => {
      const { lacks, ...told } = problem;
      const effects = byCause.get(problem);
      if (!effects) return told;
      const note = `${count(effects.length, 'more problem')} from the same cause, such as ${formatDiagnostic(effects[0])}`;
      return { ...told, message: `${told.message} (${note.replace(/\.$/, '')})`, effects: effects.length };
    })
    .sort(causesFirst);
}

/** Without NULs, so that a file saved as UTF-16 has words too. */
function wordsIn(bytes: Uint8Array): string[] {
  const text = new TextDecoder().decode(bytes).replaceAll('\0', '');
  return text.match(/[\w.-]+/g) ?? [];
}
