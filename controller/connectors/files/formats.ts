import { isWorkbook, type FileFormat } from './format.ts';

/** Each is loaded only when a file needs it. */
export async function formatOf(spec: { file: string }): Promise<FileFormat> {
  return isWorkbook(spec) ? (await import('./xlsx/index.ts')).xlsx : (await import('./csv/index.ts')).csv;
}
