import { BadValue, show, valueFrom, type Value } from '../../../rows/value.ts';
import { errorFault } from '../format.ts';
import { isoMomentText, momentText } from './dates.ts';
import { codeText, numberFormat, type NumberFormat } from './number-formats.ts';
import type { Workbook } from './workbook.ts';
import { isTrue, unescapeText } from './xml.ts';

/** A spreadsheet shows this many, and what it stores beyond them is the noise of binary fractions. */
export const SPREADSHEET_DIGITS = 15;

const ISO_FORMAT = numberFormat('yyyy-mm-dd hh:mm:ss');

/** A number or a moment, with the format that it is shown in. */
export interface Formatted {
  value: Value;
  format: NumberFormat;
  /** As it is stored. Absent for a moment in ISO 8601. */
  number?: number;
}

export interface Unreadable {
  fault: string;
}

export type SheetCell = string | number | boolean | Formatted | Unreadable;

export const NO_RESULT: Unreadable = {
  fault: 'is a formula with no saved result. Have a spreadsheet calculate the workbook, and save it',
};

/** A cell of a sheet's XML, by its type, style and text. Undefined if it is empty. */
export function cellFrom(type: string, style: number, text: string, workbook: Workbook): SheetCell | undefined {
  if (text === '') return undefined;
  const format = workbook.formats[style];
  try {
    switch (type) {
      case 's':
        return sharedString(text, workbook) || undefined;
      case 'str':
      case 'inlineStr':
        return unescapeText(text);
      case 'b':
        return isTrue(text);
      case 'e':
        return { fault: errorFault(text) };
      case 'd':
        return { value: isoMomentText(text, format?.kind ?? 'date'), format: format ?? ISO_FORMAT };
      default:
        return numberCell(text, format, workbook);
    }
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    return { fault: error.message };
  }
}

export function valueIn(cell: SheetCell | undefined): Value {
  if (typeof cell === 'number') return shownNumber(cell);
  if (typeof cell !== 'object') return cell ?? null;
  return 'value' in cell ? cell.value : null;
}

function sharedString(index: string, { strings }: Workbook): string {
  const text = strings[Number(index)];
  if (text === undefined) throw new Error('the workbook is damaged: the text of a cell is missing');
  return text;
}

function numberCell(text: string, format: NumberFormat | undefined, { calendar }: Workbook): SheetCell {
  const number = Number(text);
  if (!Number.isFinite(number)) throw new BadValue(`${show(text)} is stored as a number, and is not one`);
  if (!format) return number;
  if (format.kind === 'code' && Number.isSafeInteger(number) && number >= 0)
    return { value: codeText(number, format), format, number };
  if (format.kind === 'number' || format.kind === 'code') return { value: shownNumber(number), format, number };
  return { value: momentText(number, format.kind, calendar), format, number };
}

function shownNumber(number: number): Value {
  return valueFrom(Number.isInteger(number) ? number : Number(number.toPrecision(SPREADSHEET_DIGITS)));
}
