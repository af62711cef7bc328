import { existsSync } from 'node:fs';
import type { FileSpec } from '../../graphs/file-spec.ts';
import { textOf, type Value } from '../../rows/value.ts';
import { count, repeats } from '../../support/collections.ts';
import { messageOf } from '../../support/redact.ts';
import { rowOf, type Readable, type ReadRow } from '../readable.ts';
import type { Run } from '../run.ts';
import { confined } from './confine.ts';
import { formatOf, type Line } from './format.ts';

const PAGE_ROWS = 1000;
const TOTALS = /^(grand )?(totals?|sum)(:|\s\P{L}*)?$/iu;

type FileReader = Pick<Run, 'onClose'> & { surroundings: { filesDir?: string }; spec: { batchSize?: number } };

const isBlank = (value: Value): boolean => value === null || (typeof value === 'string' && value.trim() === '');

function holdsValues({ values }: Line): boolean {
  return values.length === 1 ? values[0] === '' || !values.every(isBlank) : values.some((value) => value !== null);
}

/** Whether it has a label such as `Total`, and then only figures. */
function readsAsTotals({ values }: Line): boolean {
  const [label = '', ...figures] = values.filter((value) => !isBlank(value)).map((value) => textOf(value ?? '').trim());
  return TOTALS.test(label) && figures.every((text) => /\d|^\P{L}*$/u.test(text));
}

/** The first line that is not blank names the columns. Lines with no value at all are no rows. */
export async function openFile(run: FileReader, spec: FileSpec): Promise<Readable> {
  const path = await confined(run.surroundings.filesDir, spec.file);
  if (!existsSync(path)) throw new Error(`there is no file ${spec.file} in --files-dir`);
  const format = await formatOf(spec);
  const placeOf = ({ number }: Line): string => `${spec.file} ${format.unit} ${number}`;

  async function* lines(): AsyncGenerator<Line, undefined> {
    try {
      for await (const line of format.read(path, spec)) if (holdsValues(line)) yield line;
    } catch (error) {
      throw new Error(`${spec.file}: ${messageOf(error)}`, { cause: error });
    }
  }

  // The first reading goes on from the header, so that a workbook is not unpacked twice.
  let unread: AsyncGenerator<Line, undefined> | undefined = lines();
  const { value: header } = await unread.next();
  run.onClose(() => unread?.return(undefined));
  if (!header) throw new Error(`${spec.file} is empty. It needs at least a header`);
  const titles = header.values.map((title) => textOf(title ?? '').trim());
  const names = titles.filter(Boolean);
  const [twice] = repeats(names);
  if (twice !== undefined) throw new Error(`${placeOf(header)}: two columns are named "${String(names[twice])}"`);
  const width = titles.findLastIndex(Boolean) + 1;

  function rowAt(line: Line): ReadRow {
    const { values } = line;
    const stray = values.findIndex((value, index) => !titles[index] && !isBlank(value));
    if (stray >= 0 || values.length < width) {
      const quoting = format.unit === 'line' ? '. A value that holds the delimiter needs quotes' : '';
      const fault =
        stray < 0
          ? `has only ${count(values.length, 'field')} of ${width}`
          : `has a value in column ${stray + 1}, which has no name${quoting}`;
      throw new Error(
        `${placeOf(line)} ${fault}. The header was taken from ${format.unit} ${String(header?.number)}: set headerRow if it is elsewhere`,
      );
    }
    return {
      row: rowOf(
        names,
        values.filter((_value, index) => titles[index]),
      ),
      place: placeOf(line),
    };
  }

  function isData(last: Line): boolean {
    const { totals } = spec;
    if (totals === 'keep') return true;
    const isTotals = readsAsTotals(last);
    if (isTotals && !totals)
      throw new Error(`${placeOf(last)} looks like totals. Set source.totals to skip, or to keep if it is data`);
    if (!isTotals && totals)
      throw new Error(`${placeOf(last)} is the last, and does not begin with Total. Take out source.totals`);
    return !isTotals;
  }

  return {
    headings: names.map((name) => ({ name })),
    async *pages() {
      const rest = unread ?? lines();
      if (!unread) await rest.next();
      unread = undefined;
      let page: ReadRow[] = [];
      let last: Line | undefined;
      for await (const line of rest) {
        if (last && page.push(rowAt(last)) >= (run.spec.batchSize ?? PAGE_ROWS)) {
          yield page;
          page = [];
        }
        last = line;
      }
      if (last && isData(last)) page.push(rowAt(last));
      yield page;
    },
  };
}
