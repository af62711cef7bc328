import { holdsValues, MAX_TITLE_LINES, SAMPLE_LINES, type FormatIo, type Layout, type Line } from '../format.ts';
import type { FileSpec } from '../spec.ts';
import { BYTE_ORDER_MARK, sliceOf, textOf } from '../text.ts';
import { firstRecords, heightOf, LINE_END, MAX_RECORD_CHARACTERS, recordsOf, type Dialect } from './records.ts';
import { writeCsv } from './writing.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** A first line that tells a spreadsheet the delimiter. */
const DELIMITER_LINE = /^"?sep=(.)"?[\r\n]/;

/** The beginning of a file, in whole lines. */
interface Head {
  text: string;
  /** Where each line begins in the text, and then where the last one ends. */
  offsets: number[];
}

export const csv: FormatIo = {
  async layouts(path, spec) {
    const head = await headOf(path, spec);
    const declared = DELIMITER_LINE.exec(head.text.slice(head.offsets[0]))?.[1];
    const layouts: Layout[] = [];
    let number = spec.headerRow ?? (declared ? 2 : 1);
    while (number < head.offsets.length && layouts.length < MAX_TITLE_LINES) {
      const layout = layoutAt(number, head, path, { ...spec, delimiter: spec.delimiter ?? declared });
      if (holdsValues(layout.header)) layouts.push(layout);
      number += heightOf(layout.header);
    }
    return layouts;
  },

  create: (path, contents, spec) =>
    writeCsv(path, spec, contents, {
      delimiter: spec.delimiter ?? usualDelimiter(spec),
      lineEnd: '\n',
      preamble: '\n'.repeat((spec.headerRow ?? 1) - 1),
    }),
};

/** Reads on until the line below the first that could be the header. */
async function headOf(path: string, spec: FileSpec): Promise<Head> {
  const above = (spec.headerRow ?? 1) - 1;
  let text = '';
  let lineEnds = 0;
  let whole = true;
  for await (const more of textOf(path, spec)) {
    if (more && (lineEnds > above + MAX_TITLE_LINES || text.length > MAX_RECORD_CHARACTERS)) {
      whole = false;
      break;
    }
    text += more;
    lineEnds += more.match(LINE_END)?.length ?? 0;
  }
  const ends = Array.from(text.matchAll(LINE_END), (end) => end.index + end[0].length);
  if (whole && ends.at(-1) !== text.length) ends.push(text.length);
  if (!whole && ends.length <= above) throw new Error('the header does not end within the first 16 MiB');
  return { text: text.slice(0, ends.at(-1)), offsets: [text.startsWith(BYTE_ORDER_MARK) ? 1 : 0, ...ends] };
}

function layoutAt(number: number, { text, offsets }: Head, path: string, spec: FileSpec): Layout {
  const start = offsets[number - 1] ?? 0;
  const firstLine = text.slice(start, offsets[number]);
  const dialect = { ...delimiterOf(firstLine, spec), errorsAreText: spec.errorCells === 'text' };
  // A title may hold a quote that would be an error in a record.
  const unparsed: Line = {
    number,
    values: firstLine
      .replace(LINE_END, '')
      .split(dialect.delimiter)
      .map((field) => field || null),
  };
  const [header = unparsed] = firstRecords(firstLine.includes('"') ? text.slice(start) : firstLine, dialect, number, 1);

  return {
    delimiter: dialect.delimiter,
    padded: dialect.padded,
    header,
    sample: () => firstRecords(text.slice(start), dialect, number, 1 + SAMPLE_LINES).slice(1),
    lines: () => recordsOf(sliceOf(textOf(path, spec), start), dialect, number),
    rewrite: (draft, contents) =>
      writeCsv(draft, spec, contents, {
        delimiter: dialect.delimiter,
        lineEnd: firstLine.endsWith('\r\n') ? '\r\n' : '\n',
        preamble: text.slice(0, start),
      }),
  };
}

function usualDelimiter({ file }: { file: string }): string {
  return /\.tsv(\.gz)?$/i.test(file) ? '\t' : ',';
}

/** The delimiter is the Mapping's, or the one that the header uses most. */
function delimiterOf(header: string, spec: FileSpec): Pick<Dialect, 'delimiter' | 'padded'> {
  if (spec.delimiter !== undefined) return { delimiter: spec.delimiter, padded: false };
  const unquoted = header.replace(/"[^"]*"/g, '');
  const uses = (one: string): number => unquoted.split(one).length - 1;
  const delimiter = DELIMITERS.reduce((best, one) => (uses(one) > uses(best) ? one : best), usualDelimiter(spec));
  return { delimiter, padded: uses(delimiter) > 0 && uses(`${delimiter} `) === uses(delimiter) };
}
