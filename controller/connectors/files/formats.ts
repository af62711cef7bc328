import type { FormatIo } from './format.ts';

/** The settings that only some formats take. */
export type FormatSetting = 'sheet' | 'delimiter';

export interface FileFormat {
  /** Names such a file in a message. */
  noun: string;
  /** In lower case. */
  extensions: readonly string[];
  settings: readonly FormatSetting[];
  /** What a person calls a line of it. */
  unit: string;
  /** Whether a cell has a type. If not, numbers are spelled as text, and text can be mistaken for a formula. */
  hasTypedCells: boolean;
  /** Whether empty text is kept apart from null. */
  hasEmptyText: boolean;
  /** Whether a carriage return within a value is kept. If not, its lines end in a line feed. */
  keepsCarriageReturns: boolean;
  /** Whether something marks the end of the file. If not, one that is half written looks whole. */
  marksItsEnd: boolean;
  /** Called only when a file needs it. */
  load(): Promise<FormatIo>;
}

export const FORMATS: readonly FileFormat[] = [
  {
    noun: 'a CSV file',
    extensions: ['csv', 'tsv', 'txt'],
    settings: ['delimiter'],
    unit: 'line',
    hasTypedCells: false,
    hasEmptyText: true,
    keepsCarriageReturns: true,
    marksItsEnd: false,
    load: async () => (await import('./csv/index.ts')).csv,
  },
  {
    noun: 'an xlsx file',
    extensions: ['xlsx'],
    settings: ['sheet'],
    unit: 'row',
    hasTypedCells: true,
    hasEmptyText: false,
    keepsCarriageReturns: false,
    marksItsEnd: true,
    load: async () => (await import('./xlsx/index.ts')).xlsx,
  },
];

export function findFormat(file: string): FileFormat | undefined {
  const name = file.toLowerCase();
  return FORMATS.find(({ extensions }) => extensions.some((extension) => name.endsWith(`.${extension}`)));
}

/** For a spec that has been validated. */
export function formatOf({ file }: { file: string }): FileFormat {
  const format = findFormat(file);
  if (!format) throw new Error(`${file} is of no known format`);
  return format;
}
