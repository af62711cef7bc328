import { chunks } from '../../../support/collections.ts';
import { suggest } from '../../../support/suggest.ts';
import { holdsValues, MAX_TITLE_LINES, SAMPLE_LINES, type Contents, type FormatIo, type Line } from '../format.ts';
import { countExpected } from '../header.ts';
import type { FileSpec } from '../spec.ts';
import { valueIn } from './cells.ts';
import { readSheet, type Sheet, type SheetRow } from './sheet.ts';
import { openWorkbook, type Workbook } from './workbook.ts';
import { lossIfRewritten, writeSheet } from './writing.ts';

const ROWS_AT_ONCE = 200;

export const xlsx: FormatIo = {
  async layouts(path, spec, expected) {
    const workbook = await openWorkbook(path);
    const sheet = await chosenSheet(workbook, spec, expected);
    const loss = lossIfRewritten(workbook, sheet);
    const numbers = [...sheet.rows.keys()].filter((number) => number >= (spec.headerRow ?? 1)).sort((a, b) => a - b);
    const lineAt = (number: number, width = 0): Line => lineOf(number, sheet.rows.get(number) ?? [], width);

    const layouts = numbers.slice(0, MAX_TITLE_LINES).map((number, position) => {
      const header = lineAt(number);
      const width = header.values.length;
      return {
        header,
        sample: () => numbers.slice(position + 1, position + 1 + SAMPLE_LINES).map((one) => lineAt(one, width)),
        *lines() {
          for (const some of chunks(numbers.slice(position), ROWS_AT_ONCE)) yield some.map((one) => lineAt(one, width));
        },
        async rewrite(draft: string, contents: Contents) {
          if (loss) throw new Error(`${loss}. Write to a workbook of its own`);
          await writeSheet(draft, contents, sheet, number);
        },
      };
    });
    return layouts.filter(({ header }) => holdsValues(header));
  },

  create: (path, contents, { sheet = 'Sheet1', headerRow = 1 }) =>
    writeSheet(path, contents, { name: sheet, rows: new Map() }, headerRow),
};

/** The one that is named, else the only one that is filled, else the only one that has any of the expected headings. */
async function chosenSheet(workbook: Workbook, spec: FileSpec, expected: readonly string[]): Promise<Sheet> {
  const names = workbook.sheets.map(({ name }) => name);
  const sheets: Sheet[] = [];
  for (const one of workbook.sheets.filter(({ name }) => name === (spec.sheet ?? name)))
    sheets.push(await readSheet(one, workbook, spec));
  const [first] = sheets;
  const name = spec.sheet ?? '';
  if (!first) throw new Error(`there is no sheet "${name}".${suggest(name, names) || ` It has ${names.join(', ')}`}`);

  const filled = sheets.filter(({ rows }) => rows.size);
  if (filled.length < 2) return filled[0] ?? first;
  const [fitting, rival] = filled.filter(({ rows }) =>
    [...rows].slice(0, MAX_TITLE_LINES).some(([number, cells]) => countExpected(lineOf(number, cells, 0), expected)),
  );
  if (!fitting || rival) throw new Error(`set sheet to one of ${names.join(', ')}`);
  return fitting;
}

/** With at least `width` values. */
function lineOf(number: number, cells: SheetRow, width: number): Line {
  const values: Line['values'] = [];
  let faults: Map<number, string> | undefined;
  for (let index = 0; index < Math.max(width, cells.length); index++) {
    const cell = cells[index];
    values.push(valueIn(cell));
    if (typeof cell === 'object' && 'fault' in cell) (faults ??= new Map()).set(index, cell.fault);
  }
  return { number, values, faults };
}
