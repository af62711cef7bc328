import { distance } from 'fastest-levenshtein';

const MAX_COMPARED_LENGTH = 100;

/** ` Did you mean "x"?` when a candidate is a near miss for the word, and otherwise nothing. */
export function suggest(word: string, candidates: Iterable<string>): string {
  const typed = word.slice(0, MAX_COMPARED_LENGTH).toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    const apart = distance(typed, candidate.toLowerCase());
    if (apart < bestDistance && apart < typed.length) [best, bestDistance] = [candidate, apart];
  }
  return best === undefined ? '' : ` Did you mean "${best}"?`;
}
