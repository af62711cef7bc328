import { createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify';
import type { Value } from '../../../rows/value.ts';
import type { Contents, LineToWrite } from '../format.ts';

export interface CsvStyle {
  delimiter: string;
  lineEnd: string;
  /** The text before the header: a byte order mark, or a title. */
  preamble: string;
}

export async function writeCsv(path: string, { header, rows }: Contents, style: CsvStyle): Promise<void> {
  async function* records(): AsyncGenerator<Value[]> {
    yield fieldsOf(header);
    for await (const row of rows) yield fieldsOf(row);
  }
  await writeFile(path, style.preamble, { flag: 'wx' });
  const writer = stringify({ delimiter: style.delimiter, record_delimiter: style.lineEnd, quoted_match: /^$|[\r\n]/ });
  await pipeline(records, writer, createWriteStream(path, { flags: 'a' }));
}

function fieldsOf({ cells, previous }: LineToWrite): Value[] {
  return cells.map((cell, index) => (cell === undefined ? (previous?.values[index] ?? null) : cell));
}
