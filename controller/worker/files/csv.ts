import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { parse, type Info } from 'csv-parse';
import { stringify } from 'csv-stringify';
import type { FileSpec } from '../../graphs/file-spec.ts';
import type { Cell } from '../../rows/convert.ts';
import type { FileFormat } from './format.ts';

const MAX_RECORD_CHARACTERS = 16 * 2 ** 20;
const DELIMITERS = [',', ';', '\t', '|'];

async function* textOf(path: string, { encoding = 'utf-8' }: FileSpec): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    for await (const bytes of createReadStream(path)) yield decoder.decode(bytes as Buffer, { stream: true });
    yield decoder.decode();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new Error(`it is not ${encoding} text. Set encoding, such as windows-1252 or utf-16le`, { cause: error });
  }
}

/** The parser's own limit does not count delimiters, and so lets a record of empty fields fill the memory. */
async function* withinLimit(texts: AsyncIterable<string>, progress: Info): AsyncGenerator<string> {
  let [records, characters] = [0, 0];
  for await (const text of texts) {
    if (progress.records > records) [records, characters] = [progress.records, 0];
    if (characters > MAX_RECORD_CHARACTERS)
      throw new Error(`the record that reaches line ${progress.lines} is over 16 MiB. Is a quote left open?`);
    characters += text.length;
    yield text;
  }
}

/** The delimiter is the Mapping's, or the one that the header uses most. It is `padded` if a space follows each there. */
async function layoutOf(path: string | undefined, spec: FileSpec): Promise<{ delimiter: string; padded: boolean }> {
  const usual = /\.tsv$/i.test(spec.file) ? '\t' : ',';
  if (spec.delimiter !== undefined || path === undefined) return { delimiter: spec.delimiter ?? usual, padded: false };
  const text = textOf(path, spec);
  const lines = String((await text.next()).value).split(/\r\n?|\n/);
  await text.return(undefined);
  const header = (lines.slice((spec.headerRow ?? 1) - 1).find((line) => line.trim()) ?? '').replace(/"[^"]*"/g, '');
  const uses = (one: string): number => header.split(one).length - 1;
  const delimiter = DELIMITERS.reduce((best, one) => (uses(one) > uses(best) ? one : best), usual);
  return { delimiter, padded: uses(delimiter) > 0 && uses(`${delimiter} `) === uses(delimiter) };
}

/** An empty field is null, and `""` is empty text. */
export const csv: FileFormat = {
  unit: 'line',

  async *read(path, spec) {
    const { delimiter, padded } = await layoutOf(path, spec);
    const parser = parse({
      delimiter: padded ? [`${delimiter} `, delimiter] : delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      from_line: spec.headerRow ?? 1,
      relax_column_count: true,
      raw: true,
    });
    let number = spec.headerRow ?? 1;
    // A failure destroys the parser, and so reaches the loop below.
    pipeline(withinLimit(textOf(path, spec), parser.info), parser).catch(() => undefined);
    for await (const parsed of parser) {
      const { record, raw } = parsed as { record: string[]; raw: string };
      yield { number, values: withNulls(record, raw, padded) };
      number += record.reduce((lines, field) => lines + (field.match(/\r\n?|\n/g)?.length ?? 0), 1);
    }
  },

  async write(path, { names, rows }, spec, previous) {
    async function* all(): AsyncGenerator<readonly Cell[]> {
      yield names;
      yield* rows;
    }
    const { delimiter } = await layoutOf(previous, spec);
    const writer = stringify({ delimiter, quoted_match: /^$|[\r\n]/ });
    await pipeline(all, writer, createWriteStream(path, { flags: 'wx' }));
  },
};

/** The parser tells which fields were quoted only through a hook that makes it ten times slower. */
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
