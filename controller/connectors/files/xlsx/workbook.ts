import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { unzipSync, type Unzipped } from 'fflate';
import type { Calendar } from './dates.ts';
import { builtInPattern, numberFormat, type NumberFormat } from './number-formats.ts';
import { isTrue, localName, RichText, visitXml } from './xml.ts';

/** A workbook is held in memory whole. */
const MAX_BYTES = 256 * 2 ** 20;

/** What the sheets of a workbook share. */
export interface Workbook {
  /** `xml` is absent for a sheet that is a chart. */
  sheets: { name: string; xml: Uint8Array | undefined }[];
  calendar: Calendar;
  /** Whether its writer has left the formulas for a spreadsheet to work out. */
  awaitsCalculation: boolean;
  strings: string[];
  /** By a cell's style. */
  formats: (NumberFormat | undefined)[];
  /** The names of the files that it is packed from. */
  partNames: string[];
}

interface Relation {
  id: string | undefined;
  /** The end of its URL, such as `worksheet`. */
  type: string;
  part: string;
}

export async function openWorkbook(path: string): Promise<Workbook> {
  const { parts, partNames } = unpack(await readFile(path));
  const main = (await relationsOf('', parts)).find(({ type }) => type === 'officeDocument')?.part ?? '';
  if (!parts[main]) throw new Error('it is not a workbook. Save it as .xlsx');
  const relations = await relationsOf(main, parts);
  const partOf = (type: string): Uint8Array | undefined =>
    parts[relations.find((one) => one.type === type)?.part ?? ''];
  const worksheets = new Map(relations.filter(({ type }) => type === 'worksheet').map(({ id, part }) => [id, part]));

  const workbook: Workbook = {
    sheets: [],
    calendar: 'excel',
    awaitsCalculation: false,
    strings: await sharedStrings(partOf('sharedStrings')),
    formats: await cellFormats(partOf('styles')),
    partNames,
  };
  await visitXml(parts[main], {
    open(name, attributes) {
      if (name === 'fileVersion' && attributes.appName === 'Calc') workbook.calendar = 'libreoffice';
      if (name === 'workbookPr' && isTrue(attributes.date1904)) workbook.calendar = '1904';
      if (name === 'calcPr') workbook.awaitsCalculation = isTrue(attributes.fullCalcOnLoad);
      if (name !== 'sheet') return;
      const part = worksheets.get(Object.entries(attributes).find(([key]) => localName(key) === 'id')?.[1]);
      if (part !== undefined && !parts[part]) throw new Error(`the workbook is damaged: it lacks ${part}`);
      workbook.sheets.push({ name: attributes.name ?? '', xml: parts[part ?? ''] });
    },
  });
  return workbook;
}

function unpack(file: Buffer): { parts: Unzipped; partNames: string[] } {
  if (file.toString('latin1', 0, 2) !== 'PK')
    throw new Error('it is not a workbook. Save it as .xlsx, with no password');
  const partNames: string[] = [];
  let unpacked = 0;
  try {
    const parts = unzipSync(file, {
      filter({ name, originalSize }) {
        partNames.push(name);
        return /\.(xml|rels)$/.test(name) && (unpacked += originalSize) <= MAX_BYTES;
      },
    });
    if (unpacked <= MAX_BYTES) return { parts, partNames };
  } catch (error) {
    throw new Error('the workbook is damaged or cut short', { cause: error });
  }
  throw new Error('it unpacks to over 256 MiB. Save it as CSV');
}

/** The parts that one part refers to, or with no name those that the package does. */
async function relationsOf(part: string, parts: Unzipped): Promise<Relation[]> {
  const { dir, base } = posix.parse(part);
  const relations: Relation[] = [];
  await visitXml(parts[posix.join(dir, '_rels', `${base}.rels`)], {
    open(name, { Id, Type = '', Target = '' }) {
      if (name === 'Relationship')
        relations.push({ id: Id, type: posix.basename(Type), part: posix.resolve('/', dir, Target).slice(1) });
    },
  });
  return relations;
}

async function sharedStrings(part: Uint8Array | undefined): Promise<string[]> {
  const strings: string[] = [];
  const richText = new RichText();
  await visitXml(part, {
    open: (name) => richText.open(name),
    close(name, text) {
      richText.close(name, text);
      if (name === 'si') strings.push(richText.take());
    },
  });
  return strings;
}

async function cellFormats(part: Uint8Array | undefined): Promise<Workbook['formats']> {
  const defined = new Map<number, NumberFormat>();
  const formats: Workbook['formats'] = [];
  let list: string | undefined;
  await visitXml(part, {
    open(name, { numFmtId, formatCode = '' }) {
      const id = Number(numFmtId);
      if (name === 'numFmts' || name === 'cellXfs') list = name;
      if (name === 'numFmt' && list === 'numFmts') defined.set(id, numberFormat(formatCode));
      if (name !== 'xf' || list !== 'cellXfs') return;
      const builtIn = builtInPattern(id);
      formats.push(defined.get(id) ?? (builtIn === undefined ? undefined : numberFormat(builtIn)));
    },
    close(name) {
      if (name === list) list = undefined;
    },
  });
  return formats;
}
