import type { Heading, Source } from '../connectors/source.ts';
import type { TableDesign } from '../connectors/table-design.ts';
import { dateReader } from '../rows/dates.ts';
import { compileExpression } from '../rows/expression.ts';
import { pipeline } from '../rows/transformers/index.ts';
import { BadValue, cellOf, noSuchColumn, textOf, valueFrom, type Row, type Value } from '../rows/value.ts';
import { failIfAny } from '../support/diagnostic.ts';
import { looseMatch } from '../support/loose-names.ts';
import { within } from './failure-place.ts';
import { loadLookup } from './lookups.ts';
import type { SyncRun } from './run.ts';
import { resolveFields, type ResolvedFields } from './spec/fields.ts';
import { usualTarget, type NamedField } from './spec/naming.ts';
import { copiesOtherColumns, mentions, type FieldSpec, type SyncSpec } from './spec/schema.ts';

/** A field that can be worked out from a row of the source. */
export interface SourcedField extends NamedField {
  valueIn: (row: Row) => Value;
  /** The source's column, where the field is a plain copy of one. */
  heading?: Heading;
  /** The database's column that its values come from as they are, in the source or through a lookup. */
  declared?: Heading['declared'];
  isUnmatched?: (row: Row) => boolean;
  /** See `LoadedLookup`. */
  lookupDigest?: string;
  /** See `Source`. */
  readNumber?: (text: string) => string;
  hasPlainText?: boolean;
}

export interface SourcedFields extends ResolvedFields {
  fields: SourcedField[];
}

/** `target` is absent for a file. */
export async function sourcedFields(
  run: SyncRun,
  source: Source,
  target: TableDesign | undefined,
): Promise<SourcedFields> {
  const spec = withFileHeadings(run.spec, source, target);
  const isKnown = copiesOtherColumns(spec) && !source.hasUnknownColumns;
  const names = isKnown ? await transformedNames(run, source) : undefined;
  const resolved = resolveFields(spec, { names, columns: source.columns }, target);
  const fields: SourcedField[] = [];
  for (const [index, field] of resolved.fields.entries()) {
    const origin = await within(['fields', index], originOf(run, field, source));
    fields.push({ ...field, ...origin, valueIn: withFormat(origin.valueIn, field.format) });
  }
  failIfAny(resolved.diagnostics);
  return {
    ...resolved,
    fields,
    hasDefaultKey: resolved.hasDefaultKey || isKeyedById(spec, source, fields),
    isComplete: resolved.isComplete && !source.isCutShort,
  };
}

/** No two documents have one `_id`. Two that look alike outside MongoDB, as 1 and "1" do, are not duplicates. */
function isKeyedById(spec: SyncSpec, { columns = [], holdsBson }: Source, fields: readonly NamedField[]): boolean {
  const id = columns.find(({ primaryKey }) => primaryKey);
  if (!holdsBson || !id || spec.sourceTransformers.length) return false;
  return fields.some(({ key, source }) => key && source === id.name);
}

/** People retype a file's headings, so one in another spelling counts if no other fits. */
function withFileHeadings(spec: SyncSpec, { headings, editedFile }: Source, target: TableDesign | undefined): SyncSpec {
  if (editedFile === undefined) return spec;
  const stated = spec.fields.map(({ source }) => source);
  const names = headings.map(({ name }) => name);
  const unclaimed = names.filter((name) => !stated.includes(name));
  const headingFor = (name: string): string =>
    names.includes(name) || mentions(spec.sourceTransformers, name) ? name : (looseMatch(name, unclaimed) ?? name);
  return {
    ...spec,
    excludeColumns: spec.excludeColumns?.map(headingFor),
    fields: spec.fields.map((field) => {
      if (field.source === undefined || headingFor(field.source) === field.source) return field;
      return {
        ...field,
        source: headingFor(field.source),
        target: field.target ?? usualTarget(field.source, spec, target),
      };
    }),
  };
}

async function originOf(run: SyncRun, field: NamedField, source: Source): Promise<Omit<SourcedField, 'target'>> {
  const { source: name, expression, lookup, value } = field;
  if (expression !== undefined) return { valueIn: compileExpression(expression) };
  if (lookup) return loadLookup(run, lookup, source);
  if (name === undefined) {
    const constant = valueFrom(value);
    return { valueIn: () => constant };
  }
  const valueIn = (row: Row): Value => cellOf(row, name);
  const heading = source.headings.find((one) => one.name === name);
  const { sourceTransformers } = run.spec;
  if (!heading && !sourceTransformers.length) throw missingSource(name, source);
  if (mentions(sourceTransformers, name)) return { valueIn };
  const declared = field.format === undefined ? heading?.declared : undefined;
  const { readNumber, hasPlainText } = source;
  return { valueIn, declared, readNumber, hasPlainText, heading: sourceTransformers.length ? undefined : heading };
}

function missingSource(name: string, { headings, editedFile }: Source): Error {
  const fault = noSuchColumn(
    name,
    headings.map((heading) => heading.name),
  );
  if (editedFile === undefined) return new Error(`source: ${fault}`);
  return new Error(
    `${editedFile}: ${fault}${fault.endsWith('?') ? '' : '. If its header is further down, set headerRow'}`,
  );
}

function withFormat(valueIn: SourcedField['valueIn'], format: string | undefined): SourcedField['valueIn'] {
  if (format === undefined) return valueIn;
  const read = dateReader(format);
  return (row) => {
    const value = valueIn(row);
    return value === null ? null : read(textOf(value));
  };
}

/** The columns that the transformers give, going by the first row that comes through them. */
async function transformedNames(run: SyncRun, source: Source): Promise<string[]> {
  const { sourceTransformers, excludeColumns } = run.spec;
  if (!sourceTransformers.length) return source.headings.map(({ name }) => name);
  const unread = source.headings.map(({ name }) => name).filter((name) => excludeColumns?.includes(name));
  const transform = pipeline(sourceTransformers, 'sourceTransformers');
  for await (const page of source.pages(columnsRead(run, run.spec.fields, source), { isSample: true })) {
    for (const { row } of page) {
      try {
        const [first] = transform(row);
        if (first) return [...new Set([...first.keys(), ...unread])];
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
      }
    }
  }
  return [];
}

/** The columns of the source that are needed. An excluded one is not even read, unless the Mapping names it. */
export function columnsRead(
  run: Pick<SyncRun, 'spec'>,
  fields: readonly FieldSpec[],
  { headings }: Source,
): Set<string> {
  const { sourceTransformers, excludeColumns = [] } = run.spec;
  const mayUseAny = sourceTransformers.length > 0 || fields.some(({ expression }) => expression);
  const names = headings.map(({ name }) => name);
  return new Set(
    names.filter((name) => (mayUseAny && !excludeColumns.includes(name)) || usesColumn(run, fields, name)),
  );
}

/** Whether the Mapping looks at a column of the source. */
export function usesColumn({ spec }: Pick<SyncRun, 'spec'>, fields: readonly FieldSpec[], column: string): boolean {
  return (
    mentions(spec.sourceTransformers, column) ||
    fields.some(
      ({ source, lookup, expression }) =>
        source === column || Object.values(lookup?.match ?? {}).includes(column) || expression?.includes(column),
    )
  );
}
