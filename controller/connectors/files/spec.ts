import { z } from 'zod';

export const naming = z.literal('databridge').optional();

const file = {
  file: z
    .string()
    .max(1000)
    .regex(/\.([ct]sv|[CT]SV|txt|TXT|xlsx|XLSX)$/, 'must end in .csv, .tsv, .txt or .xlsx')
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
