const USUAL_UUID = /^.{8}-.{4}-.{4}-.{4}-.{12}$/;

export function withoutEndSpaces(text: string): string {
  let end = text.length;
  while (text[end - 1] === ' ') end--;
  return text.slice(0, end);
}

export function withoutAccents(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '');
}

export function lowerCaseAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** As a column of UUIDs gives one back. It also takes the digits alone, in braces, or with other hyphens. */
export function usualUuid(cell: string): string {
  const lower = cell.toLowerCase();
  if (USUAL_UUID.test(lower)) return lower;
  const digits = lower.replace(/^\{(.*)\}$/, '$1').replaceAll('-', '');
  return /^[\da-f]{32}$/.test(digits) ? digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') : lower;
}

/** Bytes are given to a column as PostgreSQL writes them, `\x` and hex digits. Other databases give them back bare. */
export function bareHex(cell: string): string {
  return cell.replace(/^\\x/, '').toUpperCase();
}

/** The fewest digits that give the same 32-bit float again. */
export function shortestFloat(value: number): number {
  const stored = Math.fround(value);
  for (let digits = 1; ; digits++) {
    const short = Number(stored.toPrecision(digits));
    if (Object.is(Math.fround(short), stored) || digits === 9) return short;
  }
}
