import { z } from 'zod';
import type { Diagnostic } from '../../support/diagnostic.ts';
import { isPattern } from '../../support/patterns.ts';
import { findFormat, FORMAT_SETTINGS, FORMATS, type FileFormat } from './formats.ts';
import { matchesPath } from './pattern.ts';

export const naming = z.literal('databridge').optional();

const either = (words: readonly string[]): string => words.join(', ').replace(/, (?!.*, )/, ' or ');
const extensionsOf = (formats: readonly FileFormat[]): string[] => formats.flatMap(({ extensions }) => extensions);
const EXTENSIONS = extensionsOf(FORMATS);
const TEXT_EXTENSIONS = extensionsOf(FORMATS.filter(({ isText }) => isText));

/** Both cases are spelled out, since a pattern in a JSON schema has no flags. */
function anyOf(extensions: readonly string[]): string {
  return `\\.(${extensions.flatMap((extension) => [extension, extension.toUpperCase()]).join('|')})`;
}

export const FILE_NAME = {
  pattern: new RegExp(`(${anyOf(EXTENSIONS)}|${anyOf(TEXT_EXTENSIONS)}${anyOf(['gz'])})$`),
  message: `must end in ${either(EXTENSIONS.map((extension) => `.${extension}`))}. A text file may have .gz after that`,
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
  recordPath: z.string().min(1).max(1000).optional(),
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
  optionalColumns: z.array(z.string().min(1).max(1000)).max(1000).optional(),
  fileNameColumn: z.string().min(1).max(1000).optional(),
});
export type FileSpec = z.infer<typeof fileSource>;

export const fileTarget = z.strictObject({ ...file, escapeFormulas: z.boolean().optional(), naming });
export type FileTargetSpec = z.infer<typeof fileTarget>;

/** The settings that the file's format does not take. Paths are within the source or target. */
export function fileDiagnostics(spec: FileSpec & FileTargetSpec): Diagnostic[] {
  const format = findFormat(spec.file);
  // Its name is refused already.
  if (!format) return [];
  const misplaced = FORMAT_SETTINGS.filter((name) => spec[name] !== undefined && !format.settings.includes(name));
  return misplaced.map((name) => {
    const takers = FORMATS.filter(({ settings }) => settings.includes(name)).map(({ noun }) => noun);
    return { path: [name], message: `goes only with ${either(takers)}` };
  });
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
