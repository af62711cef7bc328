import { stringify } from 'csv-stringify/sync';
import type { Value } from '../../../rows/value.ts';
import type { Contents, LineToWrite } from '../format.ts';
import { writeText } from '../text.ts';

const RECORDS_AT_ONCE = 100;

export interface CsvStyle {
  delimiter: string;
  lineEnd: string;
  /** The text before the header: a byte order mark, or a title. */
  preamble: string;
}

export function writeCsv(path: string, spec: { file: string }, contents: Contents, style: CsvStyle): Promise<void> {
  const options = { delimiter: style.delimiter, record_delimiter: style.lineEnd, quoted_match: /^$|[\r\n]/ };
  async function* texts(): AsyncGenerator<string> {
    yield style.preamble;
    const records = [fieldsOf(contents.header)];
    for await (const row of contents.rows)
      if (records.push(fieldsOf(row)) >= RECORDS_AT_ONCE) yield stringify(records.splice(0), options);
    yield stringify(records, options);
  }
  return writeText(path, spec, texts());
}

function fieldsOf({ cells, previous }: LineToWrite): Value[] {
  return cells.map((cell, index) => (cell === undefined ? (previous?.values[index] ?? null) : cell));
}
