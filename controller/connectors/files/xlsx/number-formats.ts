/** What a cell's format makes of its number. `code` is a whole number with leading zeros, such as a postcode. */
export interface NumberFormat {
  pattern: string;
  kind: 'number' | 'code' | 'date' | 'time' | 'duration';
}

/** The formats that a workbook uses by number, without defining them: ECMA-376 part 1, 18.8.30. */
const BUILT_IN: readonly [pattern: string, ids: readonly number[]][] = [
  ['0', [1]],
  ['0.00', [2]],
  ['#,##0', [3]],
  ['#,##0.00', [4]],
  ['0%', [9]],
  ['0.00%', [10]],
  ['0.00E+00', [11]],
  // These follow the reader's language.
  ['yyyy-mm-dd', [14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58, 71, 72, 73, 74, 81]],
  ['yyyy-mm-dd hh:mm', [22, 77]],
  ['h:mm:ss', [18, 19, 20, 21, 32, 33, 34, 35, 52, 53, 55, 56, 75, 76]],
  ['mm:ss', [45, 78]],
  ['[h]:mm:ss', [46, 79]],
  ['mm:ss.0', [47, 80]],
];

export function builtInPattern(id: number): string | undefined {
  return BUILT_IN.find(([, ids]) => ids.includes(id))?.[0];
}

export function numberFormat(pattern: string): NumberFormat {
  return { pattern, kind: kindOf(pattern) };
}

function kindOf(pattern: string): NumberFormat['kind'] {
  if (/^00+(\\?-0+)*$/.test(pattern)) return 'code';
  const symbols = pattern.replace(/"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^[\]]*\]|General|E[+-]|AM\/PM|A\/P/gi, '');
  if (symbols.includes('[')) return 'duration';
  if (/[yd]|mmm/i.test(symbols)) return 'date';
  if (/[hs]/i.test(symbols)) return 'time';
  return /m/i.test(symbols) ? 'date' : 'number';
}

/** A whole number as a format of the kind `code` shows it. */
export function codeText(number: number, { pattern }: NumberFormat): string {
  const mask = pattern.replaceAll('\\', '');
  const digits = Array.from(String(number).padStart(mask.replaceAll('-', '').length, '0'));
  const surplus = digits.splice(0, digits.length - mask.replaceAll('-', '').length).join('');
  return surplus + mask.replace(/0/g, () => digits.shift() ?? '');
}
