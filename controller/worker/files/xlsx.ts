import { readFile } from 'node:fs/promises';
import { unzipSync, zipSync } from 'fflate';
import readWorkbook, { type Sheet } from 'read-excel-file/node';
import writeWorkbook, { type Cell as SheetCell } from 'write-excel-file/node';
import { digitsOf, isNumeric, type Cell, type FieldType } from '../../rows/convert.ts';
import { valueFrom, type Value } from '../../rows/value.ts';
import { suggest } from '../../support/suggest.ts';
import type { FileFormat } from './format.ts';

/** A workbook is held in memory whole. */
const MAX_BYTES = 256 * 2 ** 20;
const MAX_CELLS = 5_000_000;
const MAX_ROWS = 2 ** 20;
const MAX_CELL_CHARACTERS = 32_767;
const EXCEL_DIGITS = 15;

async function sheetsOf(path: string): Promise<Sheet[]> {
  const file = await readFile(path);
  if (file.toString('latin1', 0, 2) !== 'PK')
    throw new Error('it is not a workbook. Save it as .xlsx, with no password');
  let unpacked = 0;
  const parts = unzipSync(file, {
    filter({ name, originalSize }) {
      const wanted = /\.(xml|rels)$/.test(name);
      if (wanted && (unpacked += originalSize) > MAX_BYTES)
        throw new Error('it unpacks to over 256 MiB. Save it as CSV');
      return wanted;
    },
  });
  // The reader takes a cell such as #DIV/0! for an empty one, which would put null over a good value.
  for (const [name, bytes] of Object.entries(parts)) {
    const xml = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    if (xml.includes(' t="e"'))
      parts[name] = Buffer.from(xml.toString().replace(/(<(?:\w+:)?c\b[^<>]* t=)"e"/g, '$1"str"'));
  }
  return readWorkbook(Buffer.from(zipSync(parts, { level: 0 })), { trim: false });
}

export const xlsx: FileFormat = {
  unit: 'row',

  async *read(path, { sheet: name, headerRow = 1 }) {
    const sheets = await sheetsOf(path);
    const names = sheets.map(({ sheet }) => sheet);
    const filled = sheets.filter(({ data }) => data.length);
    if (name === undefined && filled.length > 1) throw new Error(`set sheet to one of ${names.join(', ')}`);
    const found = name === undefined ? (filled[0] ?? sheets[0]) : sheets.find(({ sheet }) => sheet === name);
    if (!found)
      throw new Error(
        `there is no sheet "${name ?? ''}".${suggest(name ?? '', names) || ` It has ${names.join(', ')}`}`,
      );
    for (const [index, cells] of found.data.entries())
      if (index + 1 >= headerRow) yield { number: index + 1, values: cells.map(fromSheet) };
  },

  async write(path, { names, types, rows }, spec, previous) {
    const [existing, other] = previous === undefined ? [] : await sheetsOf(previous);
    if (other) throw new Error('the workbook has several sheets, and writing it would lose the others');
    const data: SheetCell[][] = [[...names]];
    for await (const row of rows) {
      const count = data.push(row.map((cell, index) => toSheet(cell, types[index] ?? 'string')));
      if (count > MAX_ROWS || count * names.length > MAX_CELLS)
        throw new Error('a workbook can have at most 1,048,576 rows and 5,000,000 cells. Write a CSV file');
    }
    await writeWorkbook(data, { sheet: spec.sheet ?? existing?.sheet ?? 'Sheet1' }).toFile(path);
  },
};

function fromSheet(cell: unknown): Value {
  // A spreadsheet shows 15 digits, and what it stores beyond them is the noise of binary fractions.
  if (typeof cell === 'number')
    return valueFrom(Number.isInteger(cell) ? cell : Number(cell.toPrecision(EXCEL_DIGITS)));
  if (!(cell instanceof Date)) return valueFrom(cell);
  // The reader rounds down, so a whole second can come back a millisecond short.
  const text = new Date(cell.getTime() + Number(cell.getUTCMilliseconds() === 999)).toISOString();
  const [day = '', time = ''] = text.replace(/(\.000)?Z$/, '').split('T');
  if (day === '1899-12-30') return time;
  return time === '00:00:00' ? day : `${day} ${time}`;
}

/** Text wherever a number or a date of the spreadsheet's would lose something. Text is never a formula. */
function toSheet(cell: Cell, type: FieldType): SheetCell {
  if (cell === null) return null;
  if (type === 'boolean' && /^(true|false)$/.test(cell)) return cell === 'true';
  if (isNumeric(type) && /^-?\d+(\.\d+)?$/.test(cell)) {
    const { whole, scale } = digitsOf(cell);
    if (whole + scale <= EXCEL_DIGITS) return Number(cell);
  }
  if (type.startsWith('date') && /^\d{4}-\d\d-\d\d( [\d:]{8})?$/.test(cell) && cell >= '1901') {
    const value = new Date(`${cell.slice(0, 10)}T${cell.slice(11) || '00:00:00'}Z`);
    return { type: Date, value, format: type === 'date' ? 'yyyy-mm-dd' : 'yyyy-mm-dd hh:mm:ss' };
  }
  if (cell.length > MAX_CELL_CHARACTERS) throw new Error('a cell can have at most 32,767 characters');
  return { type: String, value: cell };
}
