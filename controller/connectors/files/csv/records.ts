import type { Cell } from '../../../rows/convert.ts';
import { errorFault, type Line } from '../format.ts';

export const MAX_RECORD_CHARACTERS = 16 * 2 ** 20;
export const LINE_END = /\r\n?|\n/g;

/** As a spreadsheet writes them when it saves a sheet as text. */
const SPREADSHEET_ERROR = /^#(N\/A|NAME\?|(DIV\/0|VALUE|REF|NUM|NULL|SPILL|CALC)!)$/;
const QUOTE = '"'.charCodeAt(0);
const LINE_FEED = '\n'.charCodeAt(0);
const RETURN = '\r'.charCodeAt(0);

export interface Dialect {
  delimiter: string;
  /** Whether a space after a delimiter is no part of the value. */
  padded: boolean;
  /** Whether a field such as `#N/A` is text like any other. */
  errorsAreText: boolean;
}

class MisplacedQuote extends Error {}

/** The records of a text, whose first line is numbered `first`. */
export async function* recordsOf(
  texts: AsyncIterable<string>,
  dialect: Dialect,
  first: number,
): AsyncGenerator<Line[]> {
  const reader = new RecordReader(dialect, first);
  let waiting = '';
  for await (const text of texts) {
    waiting += text;
    // A long record is begun again only when its text has doubled, so that the time stays linear.
    if (waiting.length < Math.min(reader.unread, MAX_RECORD_CHARACTERS - reader.unread)) continue;
    yield [...reader.records(waiting, false)];
    waiting = '';
    if (reader.unread > MAX_RECORD_CHARACTERS)
      throw new Error(`the record that begins on line ${reader.number} is over 16 MiB. Is a quote left open?`);
  }
  yield [...reader.records(waiting, true)];
}

/** Up to `limit` records, as far as the text can be parsed. Its first line is numbered `first`. */
export function firstRecords(text: string, dialect: Dialect, first: number, limit: number): Line[] {
  const lines: Line[] = [];
  try {
    for (const line of new RecordReader(dialect, first).records(text, true)) if (lines.push(line) === limit) break;
  } catch (error) {
    if (!(error instanceof MisplacedQuote)) throw error;
  }
  return lines;
}

/** How many lines of text a record takes. */
export function heightOf({ values }: Pick<Line, 'values'>): number {
  let height = 1;
  for (const value of values) if (typeof value === 'string') height += value.match(LINE_END)?.length ?? 0;
  return height;
}

/**
 * Splits text as RFC 4180 does, with any line ends. An empty field is null, and `""` is empty text, which csv-parse tells
 * apart only at many times the cost.
 */
class RecordReader {
  /** Of the line on which the next record begins. */
  number: number;
  readonly #dialect: Dialect;
  readonly #delimiter: number;
  #text = '';
  #at = 0;
  #hasLineBreaks = false;

  constructor(dialect: Dialect, first: number) {
    this.number = first;
    this.#dialect = dialect;
    this.#delimiter = dialect.delimiter.charCodeAt(0);
  }

  get unread(): number {
    return this.#text.length - this.#at;
  }

  /** Those that are whole with this much more text. */
  *records(more: string, isLast: boolean): Generator<Line> {
    this.#text = [this.#text.slice(this.#at), more].join('');
    this.#at = 0;
    const mayHaveErrors = !this.#dialect.errorsAreText && this.#text.includes('#');
    while (this.unread > 0) {
      const start = this.#at;
      const values = this.#record(isLast);
      if (!values) {
        this.#at = start;
        return;
      }
      const line = { number: this.number, values };
      this.number += this.#hasLineBreaks ? heightOf(line) : 1;
      yield mayHaveErrors ? withFaults(line) : line;
    }
  }

  /** Undefined if it may go on in text that is yet to come. */
  #record(isLast: boolean): Cell[] | undefined {
    const text = this.#text;
    const values: Cell[] = [];
    this.#hasLineBreaks = false;
    for (;;) {
      const value = text[this.#at] === '"' ? this.#quoted() : this.#bare();
      if (value === undefined) {
        if (isLast) throw this.#misplaced(values, 'opens a quote that is never closed');
        return undefined;
      }
      if (this.unread === 0) return isLast ? [...values, value] : undefined;
      const next = text.charCodeAt(this.#at++);
      if (next === this.#delimiter) {
        values.push(value);
        if (this.#dialect.padded && text[this.#at] === ' ') this.#at++;
        continue;
      }
      if (next !== LINE_FEED && next !== RETURN)
        throw this.#misplaced(
          values,
          'has a quote within it. Put the whole field in quotes, and double each one inside',
        );
      if (next === RETURN && this.unread === 0 && !isLast) return undefined;
      if (next === RETURN && text[this.#at] === '\n') this.#at++;
      values.push(value);
      return values;
    }
  }

  #bare(): Cell {
    const text = this.#text;
    const delimiter = this.#delimiter;
    const start = this.#at;
    let at = start;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === delimiter || code === LINE_FEED || code === RETURN || code === QUOTE) break;
    }
    this.#at = at;
    return at > start ? text.slice(start, at) : null;
  }

  /** Undefined if the text ends before the closing quote. */
  #quoted(): string | undefined {
    const text = this.#text;
    const start = this.#at + 1;
    let end = text.indexOf('"', start);
    const first = end;
    while (end >= 0 && text[end + 1] === '"') end = text.indexOf('"', end + 2);
    if (end < 0) return undefined;
    this.#at = end + 1;
    const value = text.slice(start, end);
    this.#hasLineBreaks ||= value.includes('\n') || value.includes('\r');
    return end === first ? value : value.replaceAll('""', '"');
  }

  #misplaced(before: Cell[], cause: string): Error {
    const line = this.number + heightOf({ values: before }) - 1;
    return new MisplacedQuote(`line ${line}: field ${before.length + 1} ${cause}`);
  }
}

function withFaults(line: Line): Line {
  const { number, values } = line;
  let faults: Map<number, string> | undefined;
  for (const [index, value] of values.entries()) {
    if (typeof value === 'string' && value.startsWith('#') && SPREADSHEET_ERROR.test(value))
      (faults ??= new Map()).set(index, errorFault(value));
  }
  return faults ? { number, values: values.map((value, index) => (faults.has(index) ? null : value)), faults } : line;
}
