import { z } from 'zod';
import type { TableFacts } from '../catalog-rows.ts';
import type { Column } from '../columns.ts';
import type { Link, TableTraits, WrittenTable } from '../driver.ts';
import { syntax } from './syntax.ts';

const traits = z.object({
  mayChangeRows: z.boolean(),
  setsOffActions: z.boolean(),
  parents: z.array(z.string()),
  hasRowSecurity: z.boolean(),
  constraints: z.record(z.string(), z.string()).nullable(),
});
const sequences = z.array(z.object({ name: z.string(), sequence: z.string(), ascends: z.boolean(), last: z.string() }));

export function qualified({ schema, name }: TableFacts): string {
  return `${syntax.quote(schema)}.${syntax.quote(name)}`;
}

/** As `family`, the table of this name with its partitions and the tables that inherit from it. */
export function familyOf(name: string): string {
  return `WITH RECURSIVE family (id) AS (
    SELECT ${name}::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)`;
}

/** What holds for a partition, or a table that inherits, holds for the whole. */
export async function inspect(query: Link['query'], tables: readonly TableFacts[]): Promise<TableTraits[]> {
  const rows = await query(
    `SELECT traits.* FROM json_array_elements_text($1) WITH ORDINALITY asked (table_name, place), LATERAL (
    ${familyOf('table_name')}
    SELECT
      EXISTS (SELECT FROM pg_trigger JOIN family ON tgrelid = id WHERE NOT tgisinternal AND tgenabled <> 'D')
        OR EXISTS (SELECT FROM pg_rewrite JOIN family ON ev_class = id)
        AS "mayChangeRows",
      EXISTS (SELECT FROM pg_constraint JOIN family ON confrelid = id WHERE confdeltype::text || confupdtype::text ~ '[cnd]')
        AS "setsOffActions",
      ARRAY(SELECT DISTINCT nspname || '.' || relname FROM pg_constraint JOIN family ON conrelid = id
        JOIN pg_class c ON c.oid = confrelid JOIN pg_namespace n ON n.oid = relnamespace) AS parents,
      row_security_active(table_name::regclass) AS "hasRowSecurity",
      (SELECT json_object_agg(name, columns) FROM (
        SELECT name, string_agg(attname, ', ' ORDER BY position) AS columns
        FROM (
          SELECT conname, conrelid, conkey FROM pg_constraint JOIN family ON conrelid = id WHERE contype IN ('c', 'f', 'x')
          UNION ALL SELECT relname, indrelid, indkey::smallint[]
          FROM pg_index JOIN family ON indrelid = id JOIN pg_class ON oid = indexrelid
        ) named (name, owner, numbers), unnest(numbers) WITH ORDINALITY u (number, position), pg_attribute
        WHERE attrelid = owner AND attnum = number GROUP BY name, owner) found) AS constraints) traits ORDER BY place`,
    [JSON.stringify(tables.map(qualified))],
  );
  return z
    .array(traits)
    .parse(rows)
    .map(({ constraints, ...flags }) => ({ ...flags, constraintColumns: new Map(Object.entries(constraints ?? {})) }));
}

/** A sequence counts for a column if it is its identity, or if its default names it, whoever owns it. */
export async function advanceSequences(
  query: Link['query'],
  table: WrittenTable,
  columns: readonly Column[],
): Promise<void> {
  const found = await query(
    `SELECT attname AS name, seqrelid::regclass::text AS sequence, seqincrement > 0 AS ascends,
      (CASE WHEN seqincrement > 0 THEN seqmax ELSE seqmin END)::text AS last
    FROM pg_attribute, pg_sequence
    WHERE attrelid = $1::regclass AND seqrelid IN (
      SELECT objid FROM pg_depend
      WHERE classid = 'pg_class'::regclass AND refobjid = attrelid AND refobjsubid = attnum AND deptype = 'i'
      UNION ALL SELECT refobjid FROM pg_depend JOIN pg_attrdef d ON classid = 'pg_attrdef'::regclass AND objid = d.oid
      WHERE adrelid = attrelid AND adnum = attnum)`,
    [qualified(table.facts)],
  );
  for (const { name, sequence, ascends, last } of sequences.parse(found)) {
    if (!columns.some((column) => column.name === name)) continue;
    const [furthest, within, beyond] = ascends ? ['max', 'least', '>'] : ['min', 'greatest', '<'];
    await query(
      `SELECT setval($1::regclass, used) FROM ${sequence} s,
        (SELECT ${within}(${furthest}(${syntax.quote(name)}), ${last})::bigint AS used FROM ${table.sql}
          HAVING count(${syntax.quote(name)}) > 0) t
      WHERE used ${beyond} last_value OR (used = last_value AND NOT is_called)`,
      [sequence],
    );
  }
}
