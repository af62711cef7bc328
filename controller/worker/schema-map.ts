import { named, type NamedField } from '../graphs/sync-naming.ts';
import { copiesOtherColumns } from '../graphs/sync-spec.ts';
import { meadowColumns } from '../mesh/objects/columns.ts';
import { isStamped, type ExactColumn } from '../mesh/table-shape.ts';
import { compileExpression } from '../rows/expression.ts';
import { dateReader } from '../rows/moments.ts';
import { pipeline } from '../rows/transformers/index.ts';
import { BadValue, cellOf, noSuchColumn, textOf, valueFrom, type Row, type Value } from '../rows/value.ts';
import { repeats } from '../support/collections.ts';
import { loadLookup } from './lookups.ts';
import type { Heading, Readable } from './readable.ts';
import type { Run } from './run.ts';

/** A field that can be worked out from a row of the source. */
export interface SourcedField extends NamedField {
  valueIn: (row: Row) => Value;
  /** The source's column, where the field is a plain copy of one. */
  heading?: Heading;
}

/** The Mapping's fields, then one for each other column of the source if those are to be copied. */
export async function sourcedFields(
  run: Run,
  source: Readable,
  existing: readonly ExactColumn[] | undefined,
): Promise<SourcedField[]> {
  const { spec } = run;
  const plain = !spec.sourceTransformers.length;
  const fields = spec.fields.map((field) => named(field, spec));
  if (copiesOtherColumns(spec)) {
    const columns = 'table' in spec.target ? (existing ?? meadowColumns(spec.target.table)) : [];
    const taken = [...fields.map(({ target }) => target), ...columns.filter(isStamped).map(({ name }) => name)];
    const others = (await transformedNames(run, source))
      .filter((name) => !fields.some((field) => field.source === name))
      .map((name) => named({ source: name }, spec));
    fields.push(...others.filter(({ target }) => !taken.includes(target)));
  }
  const [twice] = repeats(fields.map(({ target }) => target));
  if (twice !== undefined) throw new Error(`two columns would be written to ${String(fields[twice]?.target)}`);

  const sourced: SourcedField[] = [];
  for (const field of fields) {
    const heading = plain ? source.headings.find(({ name }) => name === field.source) : undefined;
    if (plain && field.source !== undefined && !heading) {
      const names = source.headings.map(({ name }) => name);
      const fault = noSuchColumn(field.source, names);
      if (!('file' in spec.source)) throw new Error(`source: ${fault}`);
      throw new Error(
        `${spec.source.file}: ${fault}${fault.endsWith('?') ? '' : '. If its header is further down, set headerRow'}`,
      );
    }
    sourced.push({ ...field, heading, valueIn: withFormat(await origin(run, field), field.format) });
  }
  return sourced;
}

async function origin(run: Run, { source, expression, lookup, value }: NamedField): Promise<SourcedField['valueIn']> {
  if (source !== undefined) return (row) => cellOf(row, source);
  if (expression !== undefined) return compileExpression(expression);
  if (lookup) return loadLookup(run, lookup);
  const constant = valueFrom(value);
  return () => constant;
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
async function transformedNames({ spec }: Run, source: Readable): Promise<string[]> {
  if (!spec.sourceTransformers.length) return source.headings.map(({ name }) => name);
  const transform = pipeline(spec.sourceTransformers, 'sourceTransformers');
  for await (const page of source.pages()) {
    for (const { row } of page) {
      try {
        const [first] = transform(row);
        if (first) return [...first.keys()];
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
      }
    }
  }
  return [];
}

/** The columns of the source that are needed; undefined when any of them may be. */
export function columnsRead({ spec }: Run, fields: readonly NamedField[]): Set<string> | undefined {
  if (spec.sourceTransformers.length || fields.some(({ expression }) => expression)) return undefined;
  return new Set(fields.flatMap(({ source, lookup }) => source ?? Object.values(lookup?.match ?? {})));
}
