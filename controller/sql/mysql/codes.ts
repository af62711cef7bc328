import type { Column } from '../columns.ts';
import { LOOKALIKE } from '../lookalikes.ts';
import { syntax } from './syntax.ts';
import { labelsOf } from './types.ts';

/** The character sets that have two codes for some character of Unicode. */
const HAS_TWINS = /^(armscii8|big5|cp932|eucjpms|sjis|tis620|ujis)$/;

/** Whether Unicode has every character that it can hold. */
export function fitsUnicode({ collation }: Pick<Column, 'collation'>): boolean {
  return collation === undefined || /^(utf|ucs2|latin1_)/.test(collation);
}

export function lacksUnicode(column: Column): ((sql: string) => string) | undefined {
  if (fitsUnicode(column)) return undefined;
  const known = (text: string): string => `CHAR_LENGTH(REPLACE(${text}, '?', ''))`;
  return (sql) => `${known(sql)} <> ${known(`CONVERT(${sql} USING utf8mb4)`)}`;
}

/** Beside a member that is empty, an ENUM's error value is empty too, and a SET reads the same with it and without. */
export function twinCodes({ native, declared = '', collation = '' }: Column): string | undefined {
  if (native === 'enum' || native === 'set') return /[(,]''[,)]/.test(declared) ? native : undefined;
  const [characterSet = ''] = collation.split('_');
  return HAS_TWINS.test(characterSet) ? characterSet : undefined;
}

/** Gives the marked text of a lookalike, and null for any other value. Undefined where none is looked for. */
export function markedLookalike(sql: string, column: Column): string | undefined {
  const codes = column.lookalikes && twinCodes(column);
  if (!codes) return undefined;
  const marked = (test: string, code: string): string =>
    `IF(${test}, CONCAT(${syntax.text(LOOKALIKE)}, CONVERT(${code} USING utf8mb4)), NULL)`;
  if (codes === 'enum') return marked(`${sql} + 0 = 0`, `'the error value of its ENUM'`);
  if (codes === 'set') {
    const place = labelsOf(column)?.indexOf('') ?? -1;
    return place < 0 ? undefined : marked(`(${sql} + 0) >> ${place} & 1`, `'a SET with its empty member'`);
  }
  const written = `CONVERT(CONVERT(${sql} USING utf8mb4) USING ${codes})`;
  return marked(`HEX(${written}) <> HEX(${sql})`, `CONCAT('${codes} ', HEX(${sql}))`);
}
