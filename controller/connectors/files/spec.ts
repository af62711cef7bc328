import { z } from 'zod';
import { diagnosticsIf, type Diagnostic } from '../../support/diagnostic.ts';
import { findFormat, FORMATS } from './formats.ts';
import { isPattern, matchesPath } from './pattern.ts';

export const naming = z.literal('databridge').optional();

const EITHER = new Intl.ListFormat('en-GB', { type: 'disjunction' });
const EXTENSIONS = FORMATS.flatMap(({ extensions }) => extensions);

/** Both cases are spelled out, since a pattern in a JSON schema has no flags. */
export const FILE_NAME = {
  pattern: new RegExp(`\\.(${EXTENSIONS.flatMap((extension) => [extension, extension.toUpperCase()]).join('|')})$`),
  message: `must end in ${EITHER.format(EXTENSIONS.map((extension) => `.${extension}`))}`,
};

const file = {
  file: z
    .string()
    .max(1000)
    .regex(FILE_NAME.pattern, FILE_NAME.message)
    .refine(
      (path) => !/^\/|^\w:|\\|(^|\/)\.{0,2}\//.test(path),
      "must be a path inside the worker's --files-dir, such as in/books.csv",
    ),
  sheet: z.string().min(1).max(31).optional(),
  delimiter: z
    .string()
    .regex(/^[^"\r\n]$/, 'must be one character')
    .optional(),
  headerRow: z.int().min(1).max(1_000_000).optional(),
  decimalSeparator: z.enum(['.', ',']).optional(),
  settleSeconds: z.number().min(0).max(3600).optional(),
};

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

export const fileSource = z.strictObject({
  ...file,
  encoding: z.string().refine(isEncoding, 'must be an encoding, such as windows-1252 or utf-16le').optional(),
  thousandsSeparator: z.enum([',', '.', ' ', "'"]).optional(),
  totals: z.enum(['skip', 'keep']).optional(),
  errorCells: z.enum(['reject', 'text']).optional(),
  mergedCells: z.enum(['repeat', 'once']).optional(),
});
export type FileSpec = z.infer<typeof fileSource>;

export const fileTarget = z.strictObject({ ...file, escapeFormulas: z.boolean().optional(), naming });
export type FileTargetSpec = z.infer<typeof fileTarget>;

/** The settings that the file's format does not take. Paths are within the source or target. */
export function fileDiagnostics({ file, sheet, delimiter }: FileSpec | FileTargetSpec): Diagnostic[] {
  const format = findFormat(file);
  // Its name is refused already.
  if (!format) return [];
  const withSheets = FORMATS.filter(({ settings }) => settings.includes('sheet')).map(({ noun }) => noun);
  return diagnosticsIf(
    [sheet && !format.settings.includes('sheet'), ['sheet'], `goes only with ${EITHER.format(withSheets)}`],
    [delimiter && !format.settings.includes('delimiter'), ['delimiter'], `does not go with ${format.noun}`],
  );
}

/** Paths are within the target. */
export function targetFileDiagnostics(target: FileTargetSpec | undefined, source: FileSpec | undefined): Diagnostic[] {
  if (!target) return [];
  if (isPattern(target.file))
    return [{ path: ['file'], message: 'is one file, and cannot be a pattern. Use a name without * or ?' }];
  if (!source || !matchesPath(source.file, target.file)) return [];
  const message = isPattern(source.file)
    ? `matches ${source.file}, so the next run would read it as part of the source`
    : 'is also the source';
  return [{ path: ['file'], message }];
}
