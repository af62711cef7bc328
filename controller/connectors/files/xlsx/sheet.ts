import type { FileSpec } from '../spec.ts';
import { cellFrom, NO_RESULT, type SheetCell } from './cells.ts';
import type { Workbook } from './workbook.ts';
import { RichText, visitXml, type Attributes, type Visitor } from './xml.ts';

export const MAX_ROWS = 2 ** 20;
export const MAX_CELLS = 5_000_000;
const MAX_COLUMNS = 2 ** 14;

export type SheetRow = (SheetCell | undefined)[];

export interface Sheet {
  name: string;
  /** The rows that hold something, by their number. */
  rows: Map<number, SheetRow>;
  /** The address of the first formula. */
  formula?: string;
  hasLinks: boolean;
}

interface Address {
  row: number;
  /** Counted from 0. */
  column: number;
}

export async function readSheet(
  { name, xml }: Workbook['sheets'][number],
  workbook: Workbook,
  { mergedCells, errorCells }: FileSpec,
): Promise<Sheet> {
  const reader = new SheetReader(name, workbook, errorCells === 'text');
  await visitXml(xml, reader);
  const { sheet, zeroResults, hasOtherResults, merges } = reader;
  // A program that cannot calculate may store 0 as the result of every formula.
  if (workbook.awaitsCalculation && !hasOtherResults) for (const address of zeroResults) put(sheet, address, NO_RESULT);
  if (mergedCells !== 'once') spreadMerges(sheet, merges, mergedCells === 'repeat');
  return sheet;
}

class SheetReader implements Visitor {
  readonly sheet: Sheet;
  readonly merges: string[] = [];
  /** The formulas whose saved result is 0. */
  readonly zeroResults: Address[] = [];
  hasOtherResults = false;

  readonly #workbook: Workbook;
  readonly #errorsAreText: boolean;
  readonly #inlineText = new RichText();
  #address: Address = { row: 0, column: -1 };
  #attributes: Attributes = {};
  #stored: string | undefined;
  #isFormula = false;

  constructor(name: string, workbook: Workbook, errorsAreText: boolean) {
    this.#errorsAreText = errorsAreText;
    this.sheet = { name, rows: new Map(), hasLinks: false };
    this.#workbook = workbook;
  }

  open(name: string, attributes: Attributes): void {
    const { row, column } = this.#address;
    if (name === 'c') {
      // An address may be left out where it follows from the one before.
      this.#address = attributes.r === undefined ? { row, column: column + 1 } : addressOf(attributes.r);
      this.#attributes = attributes;
      this.#stored = undefined;
      this.#isFormula = false;
    } else if (name === 'row') this.#address = { row: Number(attributes.r ?? row + 1), column: -1 };
    else if (name === 'mergeCell') this.merges.push(attributes.ref ?? '');
    else if (name === 'hyperlink') this.sheet.hasLinks = true;
    else this.#inlineText.open(name);
  }

  close(name: string, text: string): void {
    if (name === 'v') this.#stored = text;
    // LibreOffice saves a plain true or false as a formula.
    else if (name === 'f') this.#isFormula = text !== 'TRUE()' && text !== 'FALSE()';
    else if (name === 'c') this.#closeCell();
    else this.#inlineText.close(name, text);
  }

  #closeCell(): void {
    const { t = 'n', s: style = 0, r: address = `row ${this.#address.row}` } = this.#attributes;
    const type = t === 'e' && this.#errorsAreText ? 'str' : t;
    let cell = this.#inlineText.take() || cellFrom(type, Number(style), this.#stored ?? '', this.#workbook);
    if (this.#isFormula) {
      this.sheet.formula ??= address;
      // Empty text is a result like any other.
      if (cell === undefined && !(type === 'str' && this.#stored === '')) cell = NO_RESULT;
      else if (this.#stored === '0') this.zeroResults.push(this.#address);
      else this.hasOtherResults = true;
    }
    if (cell !== undefined) put(this.sheet, this.#address, cell);
  }
}

function put({ rows }: Sheet, { row, column }: Address, cell: SheetCell): void {
  const cells = rows.get(row) ?? [];
  if (!cells.length) rows.set(row, cells);
  cells[column] = cell;
}

function addressOf(reference: string): Address {
  const [, letters = '', digits] = /^([A-Z]{1,3})(\d+)$/.exec(reference) ?? [];
  let column = 0;
  for (const letter of letters) column = column * 26 + parseInt(letter, 36) - 9;
  const row = Number(digits);
  if (!(row <= MAX_ROWS && column <= MAX_COLUMNS))
    throw new Error(`the workbook is damaged: it has a cell ${reference}`);
  return { row, column: column - 1 };
}

/** A cell that is merged down over several rows is stored in the first only. It may be meant for each, or for one. */
function spreadMerges(sheet: Sheet, merges: readonly string[], repeat: boolean): void {
  let covered = 0;
  for (const range of merges) {
    const [from = '', to = from] = range.split(':');
    const { row: top, column } = addressOf(from);
    const bottom = addressOf(to).row;
    const cell = sheet.rows.get(top)?.[column];
    if (cell === undefined) continue;
    covered += Math.max(0, bottom - top);
    if (covered > MAX_CELLS) throw new Error('over 5,000,000 of its cells are merged');
    const fault = `is merged with ${from}. Set source.mergedCells to repeat if that value is for each row, or to once`;
    for (let row = top + 1; row <= bottom; row++)
      if (sheet.rows.has(row)) put(sheet, { row, column }, repeat ? cell : { fault });
  }
}
