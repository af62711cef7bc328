/** Each piece ends where a name has a joint. */
const PIECES = /[^-_./ ]*[-_./ ]+|[^-_./ ]+/gu;

/** Pure. Breaks a name into lines that fit, at its joints where it has any. Nothing is cut, as names may differ anywhere. */
export function wrap(name: string, fits: (line: string) => boolean): string[] {
  const pieces = (name.match(PIECES) ?? []).flatMap((piece) => (fits(piece) ? piece : Array.from(piece)));
  const lines: string[] = [];
  let line = '';
  for (const piece of pieces) {
    if (line && !fits(line + piece)) {
      lines.push(line);
      line = '';
    }
    line += piece;
  }
  return [...lines, line];
}
