import { z } from 'zod';
import { FILE_NAME } from '../connectors/files/spec.ts';
import { fileSource } from '../connectors/files/spec.ts';
import { moduleSource } from '../connectors/modules/spec.ts';
import { sqlName } from '../connectors/table-specs.ts';
import { vars } from '../kinds/fields.ts';
import { API_VERSION, metadata, TEST_KIND } from '../kinds/metadata.ts';
import { check } from '../manifests/check.ts';
import { isTest } from '../manifests/declarations.ts';
import {
  diagnosticAt,
  formatPosition,
  type LocatedDiagnostic,
  type Manifest,
} from '../manifests/located-diagnostic.ts';
import { isManifest, parseFile } from '../manifests/parse.ts';
import type { Revision } from '../sources/source.ts';
import { COLUMN_TYPES } from '../sql/columns.ts';
import { binds } from '../sql/query.ts';
import { groupBy } from '../support/collections.ts';
import { nonEmpty } from '../support/non-empty.ts';
import { suggest } from '../support/suggest.ts';

const besideTest = z.string().regex(FILE_NAME.pattern, FILE_NAME.message);

const rows = {
  rows: z.array(nonEmpty(z.record(z.string(), z.unknown()))).optional(),
  rowsFrom: z
    .union([besideTest, fileSource.omit({ settleSeconds: true, errorCells: true }).extend({ file: besideTest })])
    .optional(),
};
export type RowsSpec = z.infer<z.ZodObject<typeof rows>>;

const hasRows = (spec: RowsSpec): boolean => !spec.rows !== !spec.rowsFrom;
const NEEDS_ROWS = 'needs either rows or rowsFrom. For none, write rows: []';

const testedTable = z.strictObject({ connection: z.string(), schema: sqlName.optional(), table: sqlName });
export type TestedTable = z.infer<typeof testedTable>;

const givenTable = testedTable
  .extend({
    ...rows,
    columns: z.record(sqlName, z.enum(COLUMN_TYPES)).optional(),
    primaryKey: z.array(sqlName).min(1).optional(),
  })
  .refine(hasRows, NEEDS_ROWS);
export type GivenTable = z.infer<typeof givenTable>;

const givenFile = z
  .strictObject({ file: fileSource.shape.file, text: z.string().optional(), copyOf: besideTest.optional() })
  .refine(({ text, copyOf }) => (text === undefined) !== (copyOf === undefined), 'needs either text or copyOf');
export type GivenFile = z.infer<typeof givenFile>;

const moduleRows = moduleSource.pick({ module: true, options: true }).extend(rows).refine(hasRows, NEEDS_ROWS);
export type ModuleRows = z.infer<typeof moduleRows>;

const expectation = z.xor([
  testedTable.extend(rows).refine(hasRows, NEEDS_ROWS),
  z.strictObject({ file: fileSource.shape.file, ...rows }).refine(hasRows, NEEDS_ROWS),
  moduleRows,
]);
export type Expectation = z.infer<typeof expectation>;

export const testSpec = z
  .strictObject({
    mesh: z.string().optional(),
    vars: z.record(vars.keyType, z.union([z.string(), z.number(), z.boolean()])).default({}),
    binds: binds.optional(),
    seed: z.boolean().default(false),
    given: z.array(z.xor([givenTable, givenFile, moduleRows])).default([]),
    run: z.array(z.string()).min(1).optional(),
    fails: z.string().trim().min(1).optional(),
    expect: z.array(expectation).default([]),
  })
  .refine(({ expect, run, fails }) => expect.length > 0 || (run && fails), {
    error: 'checks nothing. Give it expect, or run and fails',
  });

const document = z.strictObject({
  apiVersion: z.literal(API_VERSION),
  kind: z.literal(TEST_KIND),
  metadata,
  spec: testSpec,
});

export interface Test {
  name: string;
  spec: z.infer<typeof testSpec>;
  manifest: Manifest;
}

/** The Test documents of a revision. A file that does not parse is the loader's to report. */
export function testsIn({ files }: Revision): { tests: Test[]; problems: LocatedDiagnostic[] } {
  const tests: Test[] = [];
  const problems: LocatedDiagnostic[] = [];
  const likely = files.filter(({ bytes }) => Buffer.from(bytes).includes(TEST_KIND));
  for (const manifest of likely.flatMap((file) => parseFile(file).documents).filter(isManifest)) {
    if (!isTest(manifest.value)) continue;
    const { value, diagnostics = [] } = check(document, manifest.value, []);
    problems.push(...manifest.warnings, ...diagnostics.map((diagnostic) => diagnosticAt(manifest, diagnostic)));
    if (value) tests.push({ name: value.metadata.name, spec: value.spec, manifest });
  }
  const path = ['metadata', 'name'];
  for (const [name, [first, ...duplicates]] of groupBy(tests, (test) => test.name)) {
    const message = `Test/${name} is already declared at ${formatPosition(first.manifest.locate(path))}`;
    problems.push(...duplicates.map(({ manifest }) => diagnosticAt(manifest, { path, message })));
  }
  return { tests, problems };
}

/** Those with these names; with none given, all. */
export function testsNamed(tests: readonly Test[], names: readonly string[]): Test[] {
  if (!names.length) return [...tests];
  const known = tests.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`there is no Test "${unknown}".${suggest(unknown, known)}`);
  return tests.filter(({ name }) => names.includes(name));
}
