import { openTable, type OpenTable } from '../../mesh/open-table.ts';
import type { Cell } from '../../rows/convert.ts';
import { Decimal, isStruct, numberOf, parseExactJson, type Row, type Value } from '../../rows/value.ts';
import type { Column } from '../../sql/columns.ts';
import type { Selected } from '../../sql/dialect.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { literal } from '../../sql/literals.ts';
import { liveOnly } from '../../sql/soft-delete.ts';
import { conditionSql, type Condition } from '../../sql/where.ts';
import { failIfAny } from '../../support/diagnostic.ts';
import { missingColumns, whereUses } from '../column-uses.ts';
import { decoder, typeOf } from '../column-values.ts';
import type { ConnectorRun } from '../connector.ts';
import type { Source } from '../source.ts';
import { pagesOf } from './pages.ts';
import { queryRelation, selectedFrom, tableRelation, type Relation } from './relation.ts';
import type { QuerySourceSpec, TableSourceSpec } from './spec.ts';

export async function openRelation(run: ConnectorRun, source: TableSourceSpec | QuerySourceSpec): Promise<Source> {
  const { hub } = run.context;
  const connection = await run.connection(source.connection);
  if ('query' in source) {
    const relation = await queryRelation({ hub, connection }, source.query, { ...source.binds, ...run.options.binds });
    return relationAsSource(relation, [], { pageRows: run.spec.batchSize, isQuery: true });
  }
  const table = await openTable(hub, connection, source.table);
  if (!table) throw new Error(`there is no table "${source.table}" in ${connection.slug}`);
  // Meadow too hides deleted rows unless the filter names the column.
  const live = source.where?.some(({ column }) => column === 'Deleted')
    ? []
    : liveOnly(connection.engine, table.columns);
  return tableAsSource(table, [...conditionsOn(table, source.where), ...live], run.spec.batchSize);
}

export function conditionsOn({ connection, columns }: OpenTable, where: readonly Condition[] = []): string[] {
  failIfAny(missingColumns(whereUses(where, []), columns));
  return where.flatMap((test) =>
    columns.filter(({ name }) => name === test.column).map((column) => conditionSql(connection.engine, column, test)),
  );
}

export function tableAsSource(table: OpenTable, conditions: readonly string[], pageRows?: number): Source {
  return { ...relationAsSource(tableRelation(table), conditions, { pageRows }), columns: table.columns };
}

function relationAsSource(
  relation: Relation,
  conditions: readonly string[],
  { pageRows, isQuery = false }: { pageRows?: number; isQuery?: boolean },
): Source {
  const { engine } = relation.connection;
  const { asJson, isJsonInQuery } = dialectOf(engine).reading;
  return {
    headings: relation.columns.map((column) =>
      column.native
        ? { name: column.name, type: isQuery ? undefined : typeOf(column, engine), declared: { column, engine } }
        : { name: column.name },
    ),

    async *pages(wanted, { among, steady, asText } = {}) {
      const columns = relation.columns.filter(({ name }) => !wanted?.size || wanted.has(name));
      const values = columns.map((column): Selected => {
        const isJson = isQuery && !asText?.has(column.name) && (!column.native || isJsonInQuery?.(column));
        return { ...selectedFrom(engine, column), json: asJson && isJson };
      });
      const readers = values.map((value) => ({
        name: value.column.name,
        decode: isQuery ? queryDecoder(value, engine) : decoder(value.column, engine),
      }));
      const narrowing = relation.columns.flatMap((column) => {
        const cells = among?.get(column.name);
        return cells ? [isAmong(column, cells, engine)] : [];
      });
      const options = { conditions: [...conditions, ...narrowing], pageRows: among ? undefined : pageRows, steady };
      for await (const page of pagesOf(relation, values, options)) {
        yield page.map((raw) => {
          const row: Row = new Map();
          readers.forEach(({ name, decode }, index) => row.set(name, decode(raw[index])));
          return { row };
        });
      }
    },
  };
}

/** In a query, a number with no fraction is a whole number, whatever its type. */
function queryDecoder({ column, json }: Selected, engine: string): (raw: unknown) => Value {
  if (json) {
    return (raw) => {
      const wrapped = parseExactJson(String(raw));
      return isStruct(wrapped) ? (wrapped.v ?? null) : null;
    };
  }
  const decode = decoder(column, engine);
  return (raw) => {
    const value = decode(raw);
    return value instanceof Decimal ? numberOf(value.text) : value;
  };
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
