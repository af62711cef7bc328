import { rebatched, textsOfLine, type Batches } from '../../rows/lines.ts';
import { fullName } from '../../sql/describe.ts';
import type { Connector, ConnectorRun } from '../connector.ts';
import type { Source } from '../source.ts';
import { sqlSource } from '../sql-source.ts';
import type { SqlSourceSpec, TableSourceSpec, TableTargetSpec } from '../table-specs.ts';
import type { TypedTarget } from '../target.ts';
import { targetDesign } from './target-design.ts';
import { tableTarget } from './target.ts';

/** What is made of so few rows is garbage before the collector has to move it. */
const PAGE = { characters: 2 ** 16, rows: 100 };

/** Tables, views and queries, in a database that a worker opens itself. */
export const drivers: Connector<SqlSourceSpec, TableTargetSpec> = { openSource, describeTarget };

async function openSource(run: ConnectorRun, spec: SqlSourceSpec): Promise<Source> {
  const { engine, open } = await run.sessions.reader(spec.connection);
  const { columns, isQuery, uniqueKeys, maskFingerprint, identity, hasHiddenColumns, lines, summedLines } =
    await open(spec);
  const source = sqlSource({
    engine,
    columns,
    isQuery,
    readsJson: true,
    isEscaped: true,
    async *read(values) {
      const wanted = values.map(({ column, json }) => ({ name: column.name, json, lookalikes: column.lookalikes }));
      for await (const page of inPages(run, lines(wanted))) yield page.map((line) => textsOfLine(line));
    },
  });
  return {
    ...source,
    uniqueKeys,
    maskFingerprint,
    identity,
    hasHiddenColumns: () => Promise.resolve(hasHiddenColumns === true),
    isSnapshot: true,
    estimateRows: isWholeTable(spec) ? () => run.sessions.estimateRows(spec.connection, spec) : undefined,
    lines: (names) => lines(names.map((name) => ({ name }))),
    summedLines,
  };
}

function isWholeTable(spec: SqlSourceSpec): spec is TableSourceSpec {
  return !('query' in spec || spec.where?.length || spec.since);
}

async function describeTarget(run: ConnectorRun, spec: TableTargetSpec): Promise<TypedTarget> {
  const transaction = await run.sessions.transaction(spec.connection, [spec]);
  const { session } = transaction;
  const existing = await session.table(spec);
  if (!existing && !spec.create)
    throw new Error(`there is no table "${fullName(spec)}" in ${spec.connection}. Set target.create to make it`);
  const traits = await transaction.traitsOf(spec);
  const shape = { name: spec.table, engine: session.connection.engine, server: await transaction.server(), existing };
  const design = targetDesign(shape, spec, run.spec.mode);
  const opener =
    (keepsHistory: boolean): TypedTarget['open'] =>
    (fields, added) =>
      tableTarget({ run, spec, transaction, existing, traits, fields, design, added, keepsHistory }, (lines) =>
        inPages(run, lines),
      );
  const identity = existing && (await session.identify(existing.facts));
  return { hasTypes: true, design, identity, open: opener(run.spec.mode === 'history'), openWhole: opener(false) };
}

export function inPages({ spec }: ConnectorRun, lines: Batches): AsyncGenerator<string[]> {
  return rebatched(lines, PAGE.characters, spec.batchSize ?? PAGE.rows);
}
