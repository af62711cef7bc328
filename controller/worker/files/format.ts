import type { FileSpec, FileTargetSpec } from '../../graphs/file-spec.ts';
import type { Cell, FieldType } from '../../rows/convert.ts';
import type { Value } from '../../rows/value.ts';

export interface Line {
  /** Counted from 1, as an editor or a spreadsheet shows it. */
  number: number;
  values: Value[];
}

export interface Sheet {
  names: readonly string[];
  types: readonly FieldType[];
  rows: AsyncIterable<Cell[]>;
}

export interface FileFormat {
  /** What a person calls a line of it. */
  unit: string;
  /** From `headerRow` on. */
  read(path: string, spec: FileSpec): AsyncIterable<Line>;
  /** `previous` is the file that this one will replace, if there is one. */
  write(path: string, sheet: Sheet, spec: FileTargetSpec, previous: string | undefined): Promise<void>;
}

export function isWorkbook({ file }: { file: string }): boolean {
  return /\.xlsx$/i.test(file);
}

export async function formatOf(spec: { file: string }): Promise<FileFormat> {
  return isWorkbook(spec) ? (await import('./xlsx.ts')).xlsx : (await import('./csv.ts')).csv;
}
