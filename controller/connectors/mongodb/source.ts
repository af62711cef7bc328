import { bsonValue, whyUnsupported } from '../../rows/bson/cells.ts';
import { cellsOfLine } from '../../rows/lines.ts';
import type { Row } from '../../rows/value.ts';
import type { Column } from '../../sql/columns.ts';
import { suggest } from '../../support/suggest.ts';
import { typeOf } from '../column-values.ts';
import type { ConnectorRun } from '../connector.ts';
import { inPages } from '../driver/index.ts';
import type { Heading, Source, SourceRow } from '../source.ts';
import { DESCRIBED_AS } from './columns.ts';
import { ID, includedBy, showsWhole, type CollectionSpec } from './spec.ts';

/** A document is a row, and each of its top-level fields a column. */
export async function openCollectionSource(run: ConnectorRun, spec: CollectionSpec): Promise<Source> {
  const reader = await run.sessions.reader(spec.connection);
  const { columns: found, lines } = await reader.open(spec);
  const columns = [...found, ...absentColumns(run, spec, found)];
  return {
    headings: columns.map(headingOf),
    columns,
    hasPlainText: true,
    holdsBson: true,
    ignoresAmong: true,
    async *pages(wanted) {
      const read = columns.filter(({ name }) => wanted?.has(name) ?? true).map(({ name }) => ({ name }));
      for await (const page of inPages(run, lines(read))) yield page.map((line) => rowIn(line, read));
    },
  };
}

function headingOf(column: Column): Heading {
  const { name, native } = column;
  return native
    ? { name, type: typeOf(column, DESCRIBED_AS), declared: { column, engine: DESCRIBED_AS, isInferred: true } }
    : { name };
}

function rowIn(line: string, columns: readonly { name: string }[]): SourceRow {
  const cells = cellsOfLine(line);
  const row: Row = new Map();
  let faults: Map<string, string> | undefined;
  columns.forEach(({ name }, index) => {
    const cell = String(cells[index]);
    const fault = whyUnsupported(cell);
    row.set(name, fault === undefined ? bsonValue(cell) : null);
    if (fault !== undefined) (faults ??= new Map()).set(name, fault);
  });
  return { row, faults };
}

/**
 * The fields that the Mapping names and no document has just now. Each is missing from every row, unless it looks like a
 * mistake, which would empty the target's column.
 */
function absentColumns(run: ConnectorRun, spec: CollectionSpec, found: readonly Column[]): Column[] {
  const { fields, sourceTransformers, excludeColumns = [] } = run.spec;
  const present = found.map(({ name }) => name);
  const transformers = JSON.stringify(sourceTransformers);
  const named = fields.flatMap(({ source }) =>
    source && !transformers.includes(JSON.stringify(source)) ? source : [],
  );
  const declared = [...includedBy(spec.projection), ...(!found.length && showsWhole(ID, spec.projection) ? [ID] : [])];
  const others = present.filter((name) => !named.includes(name));

  for (const name of named.filter((one) => !present.includes(one) && !declared.includes(one))) {
    const lack = `no document that is read from ${spec.collection} has the field "${name}"`;
    const [outer = ''] = name.split('.');
    const likely = suggest(name, others);
    if (!showsWhole(name, spec.projection)) throw new Error(`source.projection leaves out the field "${name}"`);
    if (present.includes(outer))
      throw new Error(`${lack}. For a part of ${outer}, use the transformer structs.jsonpath`);
    if (likely) throw new Error(`${lack}.${likely} If it is right, name it in source.projection`);
    if (found.length) (run.report.notes ??= []).push(lack);
  }
  return [...new Set([...declared, ...named, ...excludeColumns])]
    .filter((name) => !present.includes(name))
    .map((name) => ({ name, type: 'text', primaryKey: name === ID }));
}
