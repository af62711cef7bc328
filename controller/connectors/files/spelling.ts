import { isNumeric, readsAsNumber, type Cell, type FieldType } from '../../rows/convert.ts';
import { show } from '../../rows/value.ts';
import type { TableFormat } from './formats.ts';
import { TWO_WAYS, WITH_COMMA } from './numbers.ts';
import type { FileTargetSpec } from './spec.ts';

/** Also text that is escaped already, so that taking one apostrophe off gives back any text. */
const FORMULA = /^'*[=+\-@\t\r]/;

/** How a target's file spells the values of a Mapping. */
export interface Spelling {
  write(cell: Cell, type: FieldType): Cell;
  /** The inverse. Throws for a number that shows the file to be spelled another way. */
  read(text: string, type: FieldType): string;
}

export function spellingOf(format: TableFormat, spec: FileTargetSpec): Spelling {
  if (format.hasTypedCells) return { write: (cell) => cell, read: (text) => text };
  const escaping = spec.escapeFormulas !== false;
  const commas = spec.decimalSeparator === ',';
  return {
    write(cell, type) {
      if (cell === null) return null;
      if (readsAsNumber(cell)) return commas && isNumeric(type) ? cell.replace('.', ',') : cell;
      return escaping && FORMULA.test(cell) ? `'${cell}` : cell;
    },
    read(text, type) {
      if (escaping && text.startsWith("'") && FORMULA.test(text)) return text.slice(1);
      if (!isNumeric(type)) return text;
      // The two change places, so that a number with a point equals none and is written afresh.
      if (commas) return text.replace(/[.,]/g, (separator) => (separator === ',' ? '.' : ','));
      const isForeign = WITH_COMMA.test(text) || (type !== 'decimal' && TWO_WAYS.test(text));
      if (isForeign && spec.decimalSeparator === undefined)
        throw new Error(`${show(text)} is not as meshops writes numbers. Set target.decimalSeparator to the file's`);
      return text;
    },
  };
}
