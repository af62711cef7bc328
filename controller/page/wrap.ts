/** After a separator, unless that would leave a number alone on the last line. */
const JOINT = /(?<=[-_./ ])(?![-_./ ]|\d+$)/;

/** Pure. Breaks a name into lines that fit, at its joints where it has any. Nothing is cut, as names may differ anywhere. */
export function wrap(name: string, fits: (line: string) => boolean): string[] {
  const pieces = name.split(JOINT).flatMap((piece) => (fits(piece) ? piece : Array.from(piece)));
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
