import { pipeline } from 'node:stream/promises';
import { CsvError, parse, type Info, type Options } from 'csv-parse';
import { parse as parseWhole } from 'csv-parse/sync';
import type { Cell } from '../../../rows/convert.ts';
import { errorFault, type Line } from '../format.ts';

export const MAX_RECORD_CHARACTERS = 16 * 2 ** 20;
export const LINE_END = /\r\n?|\n/g;

/** As a spreadsheet writes them when it saves a sheet as text. */
const SPREADSHEET_ERROR = /^#(N\/A|NAME\?|(DIV\/0|VALUE|REF|NUM|NULL|SPILL|CALC)!)$/;

export interface Dialect {
  delimiter: string;
  /** Whether a space after a delimiter is no part of the value. */
  padded: boolean;
  /** Whether a field such as `#N/A` is text like any other. */
  errorsAreText: boolean;
}

interface Parsed {
  record: string[];
  raw: string;
}

/** The records of a text, from the line numbered `first` on. */
export async function* recordsOf(
  texts: AsyncIterable<string>,
  dialect: Dialect,
  first: number,
): AsyncGenerator<Line[]> {
  const parser = parse({ ...optionsFor(dialect), from_line: first });
  const lineOf = numbering(dialect, first);
  // A failure destroys the parser, and so reaches the loop below.
  pipeline(withinLimit(texts, parser.info), parser).catch(() => undefined);
  for await (const parsed of parser) yield [lineOf(parsed as Parsed)];
}

/** Up to `limit` records, as far as the text can be parsed. Its first line is numbered `first`. */
export function firstRecords(text: string, dialect: Dialect, first: number, limit: number): Line[] {
  const lines: Line[] = [];
  const lineOf = numbering(dialect, first);
  const keep = (parsed: unknown): undefined => void lines.push(lineOf(parsed as Parsed));
  try {
    parseWhole(text, { ...optionsFor(dialect), to: limit, on_record: keep });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
  }
  return lines;
}

/** How many lines of text a record takes. */
export function heightOf({ values }: Line): number {
  let height = 1;
  for (const value of values) if (typeof value === 'string') height += value.match(LINE_END)?.length ?? 0;
  return height;
}

function optionsFor({ delimiter, padded }: Dialect): Options {
  return {
    delimiter: padded ? [`${delimiter} `, delimiter] : delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    raw: true,
  };
}

function numbering({ padded, errorsAreText }: Dialect, first: number): (parsed: Parsed) => Line {
  let number = first;
  return ({ record, raw }) => {
    const line = { number, values: withNulls(record, raw, padded) };
    number += raw.includes('"') ? heightOf(line) : 1;
    return errorsAreText || !raw.includes('#') ? line : withFaults(line);
  };
}

function withFaults({ number, values }: Line): Line {
  const faults = new Map<number, string>();
  values.forEach((value, index) => {
    if (typeof value === 'string' && SPREADSHEET_ERROR.test(value)) faults.set(index, errorFault(value));
  });
  if (!faults.size) return { number, values };
  return { number, values: values.map((value, index) => (faults.has(index) ? null : value)), faults };
}

/** The parser's own limit does not count delimiters, and so lets a record of empty fields fill the memory. */
async function* withinLimit(texts: AsyncIterable<string>, progress: Info): AsyncGenerator<string> {
  let records = 0;
  let characters = 0;
  for await (const text of texts) {
    if (progress.records > records) {
      records = progress.records;
      characters = 0;
    }
    if (characters > MAX_RECORD_CHARACTERS)
      throw new Error(`the record that reaches line ${progress.lines} is over 16 MiB. Is a quote left open?`);
    characters += text.length;
    yield text;
  }
}

/**
 * An empty field is null, and `""` is empty text. The parser tells which fields were quoted only through a hook that
 * makes it ten times slower.
 */
function withNulls(record: readonly string[], raw: string, padded: boolean): Cell[] {
  if (!raw.includes('""')) return record.map((field) => field || null);
  let at = raw.startsWith('\n') ? 1 : 0;
  return record.map((field, index) => {
    if (padded && index > 0 && raw[at] === ' ') at++;
    const quoted = raw[at] === '"';
    at += field.length + 1 + (quoted ? field.split('"').length + 1 : 0);
    return field || (quoted ? '' : null);
  });
}
