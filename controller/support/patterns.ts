/** `*` stands for any text, and `?` for any one character. Its time is at most the product of the two lengths. */
export function matchesPattern(pattern: string, text: string): boolean {
  const characters = Array.from(text);
  /** By position in the text, whether the pattern so far can end there. */
  let reached = [true, ...characters.map(() => false)];
  for (const wanted of pattern) {
    const first = reached.indexOf(true);
    if (first < 0) return false;
    reached = reached.map((_was, at, before) =>
      wanted === '*' ? at >= first : before[at - 1] === true && (wanted === '?' || characters[at - 1] === wanted),
    );
  }
  return reached.at(-1) === true;
}

export function isPattern(name: string): boolean {
  return /[*?]/.test(name);
}
