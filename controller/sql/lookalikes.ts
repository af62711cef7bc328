/*
 * A lookalike is a stored value whose text a write would store as another value: SQLite's '7' in a column of numbers, the
 * error value of an ENUM, or the second code that cp932 has for a character.
 */

/** Begins the text of one, where its column is read with `lookalikes`. No person types its first character. */
export const LOOKALIKE = '\u2063stored as ';

/** How the value that was read is stored, if it is a lookalike. */
export function lookalikeIn(raw: unknown): string | undefined {
  return typeof raw === 'string' && raw.startsWith(LOOKALIKE) ? raw.slice(LOOKALIKE.length) : undefined;
}
