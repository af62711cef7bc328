import { z } from 'zod';
import { select } from '../../mesh/select.ts';
import { rowHash, type Checksums, type KeyOrder, type Position } from '../../sql/checksum.ts';
import type { Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { fromWhere, selectedFrom } from '../../sql/relation.ts';
import { numberLiteral } from '../../sql/syntax.ts';
import type { SourceRow } from '../source.ts';
import { selectionOf, type SqlRows } from '../sql-source.ts';
import type { Part, Summable } from '../summing.ts';
import { pagesOf, type PageOptions } from './pages.ts';
import type { BeaconRelation } from './relation.ts';

const sumRows = z.array(z.object({ r: z.coerce.number(), s: z.coerce.bigint() }));

/** Undefined where the database has no hash function. */
export function summableOf(
  relation: BeaconRelation,
  rows: SqlRows,
  { conditions = [], pageRows }: PageOptions,
): Summable<SourceRow> | undefined {
  const { hub, connection } = relation;
  const { engine } = connection;
  const { checksums } = dialectOf(engine);
  if (!checksums) return undefined;
  const columnNamed = (name?: string): Column | undefined => relation.columns.find((one) => one.name === name);

  return {
    orderOf(name) {
      const column = columnNamed(name);
      return column && checksums.orderOf(column);
    },

    open({ wanted, asText, strict, salt, column: name, inOrder }) {
      // Any other read is ordered by the key, or else by the values themselves.
      if (inOrder && relation.isOrdered) return undefined;
      const selection = selectionOf(rows, wanted, { asText, strict });
      const key = inOrder ? relation.key.map((column) => selectedFrom(engine, column)) : [];
      const values = [...selection.values, ...key];
      const column = columnNamed(name);
      const order = column && checksums.orderOf(column);
      const ranges = order && rangeSql(checksums, selectedFrom(engine, column).sql, column, order);

      return {
        async sums(bounds) {
          const range = ranges && bounds.length ? ranges.rangeOf(bounds) : '0';
          const sql = checksums.sums(values, fromWhere(relation, conditions), { salt, range });
          const found = new Map(sumRows.parse(await select(hub, connection, sql)).map(({ r, s }) => [r, s]));
          return Array.from({ length: bounds.length + 1 }, (_, index) => found.get(index) ?? 0n);
        },

        async *pages(part, onTotal) {
          const narrowing = ranges && part ? ranges.conditionsFor(part) : [];
          const options = { conditions: [...conditions, ...narrowing], pageRows, onTotal };
          for await (const page of pagesOf(relation, values, options))
            yield page.map((raw) => ({
              read: { row: selection.rowIn(raw) },
              hash: rowHash(salt, raw.slice(0, values.length)),
            }));
        },
      };
    },
  };
}

interface RangeSql {
  rangeOf(bounds: readonly Position[]): string;
  conditionsFor(part: Part): string[];
}

function rangeSql(checksums: Checksums, sql: string, column: Column, order: KeyOrder): RangeSql {
  const position = order === 'number' ? sql : checksums.textPosition(sql, column);
  const literal = (one: Position): string =>
    typeof one === 'bigint' ? numberLiteral(String(one)) : checksums.bytes(one);
  const rangeOf = (bounds: readonly Position[]): string => checksums.rangeOf(position, bounds.map(literal), order);
  const orNull = (condition: string): string => `(${condition} OR ${sql} IS NULL)`;

  return {
    rangeOf,
    conditionsFor(part) {
      if ('positions' in part) {
        const isListed = `${position} IN (${part.positions.map(literal).join() || 'NULL'})`;
        return [part.withNull ? orNull(isListed) : isListed];
      }
      const { edges, beginsInside } = part;
      const [first] = edges;
      const last = edges.at(-1);
      if (first === undefined || last === undefined) return beginsInside ? [] : ['1 = 0'];
      const endsInside = (edges.length % 2 === 0) === beginsInside;
      // The outer edges are given apart, so that an index can serve them.
      return [
        ...(beginsInside ? [] : [`${position} >= ${literal(first)}`]),
        ...(endsInside ? [] : [orNull(`${position} < ${literal(last)}`)]),
        `MOD(${rangeOf(edges)}, 2) = ${beginsInside ? 0 : 1}`,
      ];
    },
  };
}
