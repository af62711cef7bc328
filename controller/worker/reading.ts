import { missingColumns, whereUses } from '../graphs/sync-flaws.ts';
import type { SyncSpec } from '../graphs/sync-spec.ts';
import { liveOnly } from '../mesh/soft-delete.ts';
import { openQuery, tablePages } from '../mesh/table-pages.ts';
import { openTable, type OpenTable } from '../mesh/table-shape.ts';
import { conditionSql, type Condition } from '../mesh/where.ts';
import { isStruct, parseExactJson, valueFrom, type Row, type Value } from '../rows/value.ts';
import { formatPath, type Flaw } from '../support/flaw.ts';
import { decoder, typeOf } from './column-values.ts';
import { openFile } from './files/reading.ts';
import { rowOf, type Readable } from './readable.ts';
import type { Run } from './run.ts';

export function failIfAny(flaws: readonly Flaw[]): void {
  if (flaws.length) throw new Error(flaws.map(({ path, message }) => `${formatPath(path)}: ${message}`).join('; '));
}

export async function openSource(run: Run, source: SyncSpec['source']): Promise<Readable> {
  if ('file' in source) return openFile(run, source);
  const connection = await run.connection(source.connection);
  if ('table' in source) {
    const table = await openTable(run.surroundings.hub, connection, source.table);
    if (!table) throw new Error(`there is no table "${source.table}" in ${connection.slug}`);
    // Meadow too hides deleted rows unless the filter names the column.
    const live = source.where?.some(({ column }) => column === 'Deleted')
      ? []
      : liveOnly(connection.engine, table.columns);
    return readableTable(table, [...conditionsOn(table, source.where), ...live], run.spec.batchSize);
  }

  const query = await openQuery(run.surroundings.hub, connection, source.query, {
    ...source.binds,
    ...run.options.binds,
  });
  const unpack = (raw: unknown[]): Value[] => {
    if (!query.packed) return raw.map(valueFrom);
    const members = parseExactJson(String(raw[0]));
    return query.names.map((name) => (isStruct(members) ? (members[name] ?? null) : null));
  };
  return {
    headings: query.names.map((name) => ({ name })),
    async *pages() {
      for await (const page of query.pages(run.spec.batchSize))
        yield page.map((raw) => ({ row: rowOf(query.names, unpack(raw)) }));
    },
  };
}

export function conditionsOn({ connection, columns }: OpenTable, where: readonly Condition[] = []): string[] {
  failIfAny(missingColumns(whereUses(where, []), columns));
  return where.flatMap((test) =>
    columns.filter(({ name }) => name === test.column).map((column) => conditionSql(connection.engine, column, test)),
  );
}

export function readableTable(table: OpenTable, conditions: readonly string[], pageRows?: number): Readable {
  const { engine } = table.connection;
  return {
    headings: table.columns.map((column) => ({ ...column, type: typeOf(column, engine) })),
    async *pages(wanted) {
      const columns = table.columns.filter(({ name }) => !wanted?.size || wanted.has(name));
      const readers = columns.map((column) => ({ name: column.name, decode: decoder(typeOf(column, engine)) }));
      for await (const page of tablePages(table, columns, conditions, pageRows)) {
        yield page.map((raw) => {
          const row: Row = new Map();
          readers.forEach(({ name, decode }, index) => row.set(name, decode(raw[index])));
          return { row };
        });
      }
    },
  };
}
