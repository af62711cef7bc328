import { LazyRow } from '../rows/lazy-row.ts';
import { unescapedCell } from '../rows/lines.ts';
import { Decimal, isStruct, numberOf, parseExactJson, type Row, type Value } from '../rows/value.ts';
import type { Column } from '../sql/columns.ts';
import type { RawRow, Selected } from '../sql/dialect.ts';
import { dialectOf } from '../sql/dialects.ts';
import type { TextWriter } from '../sql/literals.ts';
import { selectedFrom } from '../sql/relation.ts';
import { liveOnly } from '../sql/soft-delete.ts';
import { conditionSql, type Condition } from '../sql/where.ts';
import { failIfAny } from '../support/diagnostic.ts';
import { missingColumns, whereUses } from './column-uses.ts';
import { decoder, typeOf } from './column-values.ts';
import type { ReadOptions, Source } from './source.ts';
import type { SumRequest } from './summing.ts';
import type { TableSourceSpec } from './table-specs.ts';

/** A table, a view or a query, however it is reached. */
export interface SqlRows {
  engine: string;
  columns: readonly Column[];
  isQuery: boolean;
  /** Whether `read` can give a value as JSON. */
  readsJson: boolean;
  /** Whether `read` gives the cells of lines, still escaped. */
  isEscaped?: boolean;
  read: (values: readonly Selected[], options: ReadOptions) => AsyncIterable<RawRow[]>;
}

export function sqlSource(rows: SqlRows): Source {
  const { engine, columns, isQuery, read } = rows;
  return {
    headings: columns.map((column) =>
      column.native
        ? { name: column.name, type: isQuery ? undefined : typeOf(column, engine), declared: { column, engine } }
        : { name: column.name },
    ),
    columns: isQuery ? undefined : columns,

    async *pages(wanted, options = {}) {
      const { values, rowIn } = selectionOf(rows, wanted, options);
      for await (const page of read(values, options)) yield page.map((raw) => ({ row: rowIn(raw) }));
    },
  };
}

/** What to select for the `wanted` columns, and how to make a row of it. */
export function selectionOf(
  { engine, columns, isQuery, readsJson, isEscaped }: SqlRows,
  wanted: ReadonlySet<string> | undefined,
  { asText, strict }: Pick<SumRequest, 'asText' | 'strict'> = {},
): { values: Selected[]; rowIn: (raw: RawRow) => Row } {
  const { isJsonInQuery } = dialectOf(engine).reading;
  const found = columns.filter(({ name }) => wanted?.has(name) ?? true);
  // With only constants for fields, there is still a row for each of the source's.
  const values = (found.length ? found : columns.slice(0, 1)).map((column): Selected => {
    const isJson = !column.native || (isQuery && isJsonInQuery?.(column) === true);
    const read: Column = strict?.has(column.name) ? { ...column, lookalikes: 'refused' } : column;
    return { ...selectedFrom(engine, read), json: readsJson && isJson && !asText?.has(column.name) };
  });
  const rawColumns = new Map(
    values.map((value, position) => {
      const decode = isQuery || value.json ? queryDecoder(value, engine) : decoder(value.column, engine);
      const decodeText = (raw: unknown): Value => decode(unescapedCell(raw as string));
      return [value.column.name, { position, decode: isEscaped ? decodeText : decode }];
    }),
  );
  return { values, rowIn: (raw) => new LazyRow(rawColumns, raw) };
}

export function conditionsFor(
  engine: string,
  columns: readonly Column[],
  where: readonly Condition[] = [],
  text?: TextWriter,
): string[] {
  failIfAny(missingColumns(whereUses(where, []), columns));
  return where.flatMap((test) =>
    columns.filter(({ name }) => name === test.column).map((column) => conditionSql(engine, column, test, text)),
  );
}

/** As `conditionsFor`, without the soft-deleted rows. Meadow too hides those unless the filter names the column. */
export function sourceConditions(
  engine: string,
  columns: readonly Column[],
  spec: TableSourceSpec,
  text?: TextWriter,
): string[] {
  const { where = [], since, withSoftDeleted = false } = spec;
  if (since?.ignoresWhere) return conditionsFor(engine, columns, [since], text);
  const live = withSoftDeleted || where.some(({ column }) => column === 'Deleted') ? [] : liveOnly(engine, columns);
  return [...conditionsFor(engine, columns, since ? [...where, since] : where, text), ...live];
}

/** In a query, a number with no fraction is a whole number, whatever its type. */
function queryDecoder({ column, json }: Selected, engine: string): (raw: unknown) => Value {
  if (json) {
    const { bytesInJson } = dialectOf(engine).reading;
    return (raw) => {
      const wrapped = parseExactJson(String(raw));
      const value = isStruct(wrapped) ? (wrapped.v ?? null) : null;
      if (typeof value === 'string' && bytesInJson?.test(value))
        throw new Error(`the query's column ${column.name} holds bytes. Select HEX() of it, or read its table`);
      return value;
    };
  }
  const decode = decoder(column, engine);
  return (raw) => {
    const value = decode(raw);
    return value instanceof Decimal ? numberOf(value.text) : value;
  };
}
