import { openTable, type OpenTable } from '../../mesh/open-table.ts';
import { select } from '../../mesh/select.ts';
import type { Cell } from '../../rows/convert.ts';
import type { Column } from '../../sql/columns.ts';
import { fullName } from '../../sql/describe.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { withHiddenColumns } from '../../sql/grants.ts';
import { literal } from '../../sql/literals.ts';
import { selectedFrom } from '../../sql/relation.ts';
import type { Condition } from '../../sql/where.ts';
import type { ConnectorRun } from '../connector.ts';
import type { Source } from '../source.ts';
import { conditionsFor, sourceConditions, sqlSource, type SqlRows } from '../sql-source.ts';
import type { SqlSourceSpec } from '../table-specs.ts';
import { pagesOf } from './pages.ts';
import { relationOfQuery, relationOfTable, type BeaconRelation } from './relation.ts';
import { summableOf } from './summing.ts';

export async function openRelation(run: ConnectorRun, source: SqlSourceSpec): Promise<Source> {
  const { hub } = run.context;
  const connection = await run.connection(source.connection);
  if ('query' in source) {
    const relation = await relationOfQuery({ hub, connection }, source.query, {
      ...source.binds,
      ...run.options.binds,
    });
    return relationAsSource(relation, [], { pageRows: run.spec.batchSize, isQuery: true });
  }
  const table = await openTable(hub, connection, fullName(source));
  if (!table) throw new Error(`there is no table "${fullName(source)}" in ${connection.slug}`);
  const { engine } = connection;
  return {
    ...tableAsSource(table, sourceConditions(engine, table.columns, source), run.spec.batchSize),
    hasHiddenColumns: async () =>
      (await withHiddenColumns(engine, (sql) => select(hub, connection, sql), [table.facts])).length > 0,
  };
}

export function conditionsOn({ connection, columns }: OpenTable, where?: readonly Condition[]): string[] {
  return conditionsFor(connection.engine, columns, where);
}

export function tableAsSource(table: OpenTable, conditions: readonly string[], pageRows?: number): Source {
  return relationAsSource(relationOfTable(table), conditions, { pageRows });
}

function relationAsSource(
  relation: BeaconRelation,
  conditions: readonly string[],
  { pageRows, isQuery = false }: { pageRows?: number; isQuery?: boolean },
): Source {
  const { columns } = relation;
  const { engine } = relation.connection;
  const rows: SqlRows = {
    engine,
    columns,
    isQuery,
    readsJson: dialectOf(engine).reading.asJson !== undefined,
    read(values, { among, steady, onTotal, isSample }) {
      const narrowing = columns.flatMap((column) => {
        const cells = among?.get(column.name);
        return cells ? [isAmong(column, cells, engine)] : [];
      });
      const options = { conditions: [...conditions, ...narrowing], pageRows: among ? undefined : pageRows, steady };
      return pagesOf(relation, values, { ...options, onTotal, isSample });
    },
  };
  return { ...sqlSource(rows), summable: summableOf(relation, rows, { conditions, pageRows }) };
}

/** Any but whole numbers are compared as text, which no value can be wrong for. */
function isAmong(column: Column, cells: readonly Cell[], engine: string): string {
  const { sql } = selectedFrom(engine, column);
  const isWhole = column.type === 'integer' || column.type === 'bigint';
  const values = cells.flatMap((cell) => {
    if (cell === null || cell.includes('\0')) return [];
    return isWhole ? (/^-?\d+$/.exec(cell) ?? []) : literal(engine, cell);
  });
  const operand = isWhole ? sql : dialectOf(engine).reading.exact(sql, column);
  const orNull = cells.includes(null) ? ` OR ${sql} IS NULL` : '';
  return `(${operand} IN (${values.join(', ') || 'NULL'})${orNull})`;
}
