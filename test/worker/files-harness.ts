import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import type { FileSpec } from '../../controller/connectors/files/spec.ts';
import { textOf } from '../../controller/rows/value.ts';
import { openFile, type FileReader } from '../../controller/connectors/files/source.ts';
import type { Source } from '../../controller/connectors/source.ts';
import { runSync } from '../../controller/sync/pipeline.ts';
import { directory } from '../support/cli.ts';
import type { Spec } from '../support/manifests.ts';
import { aloneIn, directPlan, sqliteFile } from './driver-harness.ts';

/** Writes a file as if that was done an hour ago, so that no run waits for it to settle. */
export function writeSettled(folder: string, name: string, content: string | Uint8Array) {
  const path = join(folder, name);
  const then = new Date(Date.now() - 3_600_000);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  utimesSync(path, then, then);
  return path;
}

/** Text is opened as `in.csv`, and bytes as `in.xlsx`. */
export function opened(content: string | Uint8Array, settings: Partial<FileSpec> = {}, spec: FileReader['spec'] = {}) {
  const file = typeof content === 'string' ? 'in.csv' : 'in.xlsx';
  const filesDir = directory().path;
  writeSettled(filesDir, file, content);
  return openFile({ context: { filesDir }, spec }, { file, ...settings });
}

/** The header, and then each row. A cell that rejects its row is `{ fault }`. */
export async function contentsOf(opening: Source | Promise<Source>) {
  const file = await opening;
  const lines: unknown[][] = [file.headings.map(({ name }) => name)];
  for await (const page of file.pages()) {
    for (const { row, faults } of page)
      lines.push(
        [...row].map(([name, value]) =>
          faults?.has(name) ? { fault: faults.get(name) } : value === null ? null : textOf(value),
        ),
      );
  }
  return lines;
}

/** A files directory and a SQLite database `lake`, with runs between them in this process. Text stands for a file. */
export function amongFiles(contents: Record<string, string | Uint8Array> = {}, sql = '') {
  const { path } = directory();
  const lake = sqliteFile(sql);
  const write = (name: string, content: string | Uint8Array) => writeSettled(path, name, content);
  for (const [name, content] of Object.entries(contents)) write(name, content);
  const sideOf = (side: string | Spec) => {
    const spec = typeof side === 'string' ? { file: side } : side;
    return 'file' in spec ? { settleSeconds: 0, ...spec } : { connection: 'lake', ...spec };
  };
  const open = (file: string, settings: Partial<FileSpec> = {}, spec: FileReader['spec'] = {}) =>
    openFile({ context: { filesDir: path }, spec }, { file, settleSeconds: 0, ...settings });
  return {
    path,
    lake,
    write,
    open,
    read: (file: string, settings?: Partial<FileSpec>) => contentsOf(open(file, settings)),
    text: (name: string) => readFileSync(join(path, name), 'utf8'),
    /** By default every column is copied, and `id` is the key. */
    sync: (source: string | Spec, target: string | Spec, more: Spec = {}) => {
      const ends = { source: sideOf(source), target: sideOf(target) };
      const spec = { ...ends, fields: [{ source: 'id', key: true }], copyOtherColumns: true, ...more };
      return runSync(directPlan({ lake }, spec), {}, { ...aloneIn(new AbortController().signal), filesDir: path });
    },
  };
}

export const text = (value: string) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;

interface WorkbookParts {
  /** XML beside the list of sheets, and after the rows. */
  settings?: string;
  below?: string;
  /** Those of the styles from 1 on. A number is a format that is built in. */
  formats?: readonly (string | number)[];
  strings?: string;
}

/** A workbook of one sheet, from the XML of each row's cells. */
export function workbook(
  rows: readonly string[],
  { settings = '', below = '', formats = [], strings = '' }: WorkbookParts = {},
) {
  const relations = (...targets: [string, string][]) =>
    `<Relationships>${targets.map(([type, path]) => `<Relationship Id="${type}" Type="x/${type}" Target="${path}"/>`).join('')}</Relationships>`;
  const defined = formats.map((format, n) =>
    typeof format === 'string' ? `<numFmt numFmtId="${200 + n}" formatCode='${format}'/>` : '',
  );
  const styles = formats.map((format, n) => `<xf numFmtId="${typeof format === 'string' ? 200 + n : format}"/>`);
  const parts = {
    '_rels/.rels': relations(['officeDocument', 'xl/workbook.xml']),
    'xl/_rels/workbook.xml.rels': relations(
      ['worksheet', '/xl/a.xml'],
      ['styles', 'b.xml'],
      ['sharedStrings', 'c.xml'],
    ),
    'xl/workbook.xml': `<workbook>${settings}<sheets><sheet name="Data" r:id="worksheet"/></sheets></workbook>`,
    'xl/a.xml': `<x:worksheet><x:sheetData>${rows.map((row) => `<x:row>${row}</x:row>`).join('')}</x:sheetData>${below}</x:worksheet>`,
    'xl/b.xml': `<styleSheet><numFmts>${defined.join('')}</numFmts><cellXfs><xf numFmtId="0"/>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/c.xml': `<sst>${strings}</sst>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}
