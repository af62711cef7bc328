const TABLE_SETTINGS = [
  'headerRow',
  'encoding',
  'decimalSeparator',
  'thousandsSeparator',
  'totals',
  'errorCells',
  'mergedCells',
  'escapeFormulas',
] as const;

/** The settings that only some formats take. */
export const FORMAT_SETTINGS = ['sheet', 'delimiter', 'recordPath', ...TABLE_SETTINGS] as const;

interface Format {
  /** Names such a file in a message. */
  noun: string;
  /** In lower case. */
  extensions: readonly string[];
  settings: readonly (typeof FORMAT_SETTINGS)[number][];
  /** Whether it is text, and so can be packed with gzip. */
  isText: boolean;
  /** Whether something marks the end of the file. If not, one that is half written looks whole. */
  marksItsEnd: boolean;
}

/** Cells under a header, as people type them. */
export interface TableFormat extends Format {
  holds: 'table';
  name: 'csv' | 'xlsx';
  /** What a person calls a line of it. */
  unit: string;
  /** Whether a cell has a type. If not, numbers are spelled as text, and text can be mistaken for a formula. */
  hasTypedCells: boolean;
  /** Whether empty text is kept apart from null. */
  hasEmptyText: boolean;
  /** Whether a carriage return within a value is kept. If not, its lines end in a line feed. */
  keepsCarriageReturns: boolean;
}

/** Values with names and types, as programs write them. */
export interface RecordFormat extends Format {
  holds: 'records';
  name: 'json' | 'jsonLines' | 'parquet';
  /** Whether a record may leave out any column, which is then null. */
  isSparse: boolean;
}

export type FileFormat = TableFormat | RecordFormat;

export const FORMATS: readonly FileFormat[] = [
  {
    holds: 'table',
    name: 'csv',
    noun: 'a CSV file',
    extensions: ['csv', 'tsv', 'txt'],
    settings: ['delimiter', ...TABLE_SETTINGS],
    unit: 'line',
    isText: true,
    hasTypedCells: false,
    hasEmptyText: true,
    keepsCarriageReturns: true,
    marksItsEnd: false,
  },
  {
    holds: 'table',
    name: 'xlsx',
    noun: 'an xlsx file',
    extensions: ['xlsx'],
    settings: ['sheet', ...TABLE_SETTINGS],
    unit: 'row',
    isText: false,
    hasTypedCells: true,
    hasEmptyText: false,
    keepsCarriageReturns: false,
    marksItsEnd: true,
  },
  {
    holds: 'records',
    name: 'json',
    noun: 'a JSON file',
    extensions: ['json'],
    settings: ['encoding', 'recordPath'],
    isText: true,
    isSparse: true,
    marksItsEnd: true,
  },
  {
    holds: 'records',
    name: 'jsonLines',
    noun: 'a JSON Lines file',
    extensions: ['jsonl', 'ndjson'],
    settings: ['encoding'],
    isText: true,
    isSparse: true,
    marksItsEnd: false,
  },
  {
    holds: 'records',
    name: 'parquet',
    noun: 'a Parquet file',
    extensions: ['parquet'],
    settings: [],
    isText: false,
    isSparse: false,
    marksItsEnd: true,
  },
];

/** As a `recordPath`, it says that the file is one record after another, as JSON Lines is. */
export const TOP_LEVEL = '.';

export function isGzipped({ file }: { file: string }): boolean {
  return /\.gz$/i.test(file);
}

export function findFormat(file: string): FileFormat | undefined {
  const name = file.toLowerCase().replace(/\.gz$/, '');
  return FORMATS.find(({ extensions }) => extensions.some((extension) => name.endsWith(`.${extension}`)));
}

/** For a spec that has been validated. */
export function formatOf({ file }: { file: string }): FileFormat {
  const format = findFormat(file);
  if (!format) throw new Error(`${file} is of no known format`);
  return format;
}

/** Whether a file that is half written can be told from a whole one. */
export function marksItsEnd(spec: { file: string; recordPath?: string | undefined }): boolean {
  return isGzipped(spec) || (formatOf(spec).marksItsEnd && spec.recordPath !== TOP_LEVEL);
}
