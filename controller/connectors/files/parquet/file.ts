import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { brotliDecompressSync, crc32, gunzipSync } from 'node:zlib';
import type { ColumnMetaData, Compressors, FileMetaData, PageHeader, RowGroup } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { decompressPage, readDataPage, readDataPageV2 } from 'hyparquet/src/datapage.js';
import { parquetMetadata } from 'hyparquet/src/metadata.js';
import { readPlain } from 'hyparquet/src/plain.js';
import { compressors } from 'hyparquet-compressors';
import { Cursor, type Page } from './cursor.ts';
import type { Raw } from './primitives.ts';
import type { Leaf } from './schema.ts';

const MAX_FOOTER_BYTES = 128 * 2 ** 20;
const MAX_PAGE_BYTES = 512 * 2 ** 20;
/** For the pages of all columns together. A few bytes can stand for any number of values, so each of those counts too. */
const MAX_HELD_BYTES = 2 ** 31;
const BYTES_A_VALUE = 32;
/** A page's header does not say how long it is. It is short, unless its statistics hold long values. */
const HEADER_BYTES = [2 ** 10, 2 ** 16, 2 ** 24];

const DECOMPRESSORS: Compressors = {
  ...compressors,
  GZIP: (bytes, length) => gunzipSync(bytes, { maxOutputLength: length || 1 }),
  BROTLI: (bytes, length) => brotliDecompressSync(bytes, { maxOutputLength: length || 1 }),
};

/** An open Parquet file. It is read a page at a time, as a row group can be larger than memory. */
export class ParquetFile {
  /** How much has been unpacked so far. */
  bytesUnpacked = 0;
  readonly #descriptor: number;
  readonly #held = { bySlot: new Map<string, number>(), total: 0 };

  constructor(path: string) {
    this.#descriptor = openSync(path, 'r');
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  metadata(): FileMetaData {
    const { size } = fstatSync(this.#descriptor);
    const end = size < 12 ? undefined : this.#read(size - 8, 8);
    const magic = end?.toString('latin1', 4);
    if (magic === 'PARE') throw new Error('it is encrypted');
    if (!end || magic !== 'PAR1') throw new Error('it does not end as a Parquet file does. Was it cut short?');
    const length = end.readUInt32LE() + 8;
    if (length > size) throw new Error('its footer is longer than the file. Was its beginning cut off?');
    if (length > MAX_FOOTER_BYTES) throw new Error(`its footer is over ${MAX_FOOTER_BYTES / 2 ** 20} MiB`);
    return parquetMetadata(this.#read(size - length, length), { geoparquet: false });
  }

  cursor<T>(group: RowGroup, leaf: Leaf, decode: (raw: Raw) => T): Cursor<T> {
    const name = String(leaf.path.at(-1)?.path.join('.'));
    const { meta_data: chunk, file_path: elsewhere, crypto_metadata: encryption } = group.columns[leaf.index] ?? {};
    if (encryption) throw new Error(`column ${name} is encrypted`);
    if (!chunk || elsewhere) throw new Error(`column ${name} is not in the file itself`);
    return new Cursor(this.#pages(chunk, leaf, decode));
  }

  *#pages<T>(chunk: ColumnMetaData, leaf: Leaf, decode: (raw: Raw) => T): Generator<Page<T>> {
    const { codec, data_page_offset: dataOffset, dictionary_page_offset: dictionaryOffset } = chunk;
    const { stored: element, path: schemaPath } = leaf;
    const column = { type: element.type, element, schemaPath, codec, compressors: DECOMPRESSORS };
    const decoder = { ...column, pathInSchema: chunk.path_in_schema, parsers: DEFAULT_PARSERS };
    let position = Number(dictionaryOffset && dictionaryOffset < dataOffset ? dictionaryOffset : dataOffset);
    let dictionary: T[] = [];

    for (let left = Number(chunk.num_values); left > 0;) {
      const { header, bytes, end } = this.#pageAt(position);
      position = end;
      const { dictionary_page_header: words, data_page_header: v1, data_page_header_v2: v2 } = header;
      const { num_values: length, encoding } = words ?? v1 ?? v2 ?? { num_values: 0 };
      if (!encoding) continue;
      this.#hold(
        `${leaf.index} ${words ? 'dictionary' : 'data'}`,
        header.uncompressed_page_size + length * BYTES_A_VALUE,
      );
      const unpacked = (): Uint8Array => decompressPage(bytes, header.uncompressed_page_size, codec, DECOMPRESSORS);
      if (words) {
        const reader = { view: viewOf(unpacked()), offset: 0 };
        dictionary = Array.from(readPlain(reader, element.type, length, element.type_length) as ArrayLike<Raw>, decode);
        continue;
      }
      const page = v1 ? readDataPage(unpacked(), v1, decoder) : readDataPageV2(bytes, header, decoder);
      const values = page.dataPage as ArrayLike<Raw>;
      const known = dictionary;
      left -= length;
      yield {
        length,
        definitions: page.definitionLevels,
        repetitions: page.repetitionLevels,
        valueAt: encoding.endsWith('_DICTIONARY')
          ? (at) => present(known[values[at] as number])
          : (at) => decode(present(values[at])),
      };
    }
  }

  /** A page takes the place of the last one in its slot. */
  #hold(slot: string, bytes: number): void {
    const held = this.#held;
    held.total += bytes - (held.bySlot.get(slot) ?? 0);
    held.bySlot.set(slot, bytes);
    if (held.total > MAX_HELD_BYTES)
      throw new Error(`its pages need over ${MAX_HELD_BYTES / 2 ** 30} GiB at once. Write it in smaller row groups`);
  }

  #pageAt(position: number): { header: PageHeader; bytes: Buffer; end: number } {
    const { header, start } = this.#headerAt(position);
    const { compressed_page_size: size, uncompressed_page_size: unpackedSize, crc } = header;
    if (!(size >= 0 && unpackedSize >= 0)) throw new Error('the header of a page is damaged');
    if (Math.max(size, unpackedSize) > MAX_PAGE_BYTES)
      throw new Error(`a page is over ${MAX_PAGE_BYTES / 2 ** 20} MiB`);
    const bytes = this.#read(start, size);
    if (bytes.length < size) throw new Error('a page goes past the end of the file');
    if (crc !== undefined && crc32(bytes) !== crc >>> 0) throw new Error('a page does not match its checksum');
    this.bytesUnpacked += unpackedSize;
    return { header, bytes, end: start + size };
  }

  #headerAt(position: number): { header: PageHeader; start: number } {
    for (const length of HEADER_BYTES) {
      const reader = { view: viewOf(this.#read(position, length)), offset: 0 };
      try {
        const header = parquetHeader(reader);
        if (reader.offset < reader.view.byteLength) return { header, start: position + reader.offset };
      } catch {
        // It may go on past what was read.
      }
    }
    throw new Error('the header of a page is damaged');
  }

  /** Shorter at the end of the file. It has its own memory, past which hyparquet's views cannot reach. */
  #read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafeSlow(length);
    return bytes.subarray(0, readSync(this.#descriptor, bytes, 0, length, position));
  }
}

function viewOf({ buffer, byteOffset, byteLength }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

function present<T>(value: T | undefined): T {
  if (value === undefined) throw new Error('a page lacks one of its values');
  return value;
}
