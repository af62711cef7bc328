import type { CatalogScope, CatalogSql } from '../dialect.ts';
import { inScope } from '../fragments.ts';
import { syntax } from './syntax.ts';

const VISIBLE = 'pg_table_is_visible(c.oid)';
const TABLES = 'pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace';
/** A key of a table that others inherit from says nothing of their rows, which a SELECT gives too. */
const HAS_HEIRS = `c.relkind = 'r' AND c.oid IN (SELECT inhparent FROM pg_inherits)`;

function wanted(scope: CatalogScope): string {
  const table = { schema: 'n.nspname', name: 'c.relname', isInDefaultSchema: VISIBLE };
  return `c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^pg_' ${scope.schemas === 'all' ? `AND n.nspname <> 'information_schema' ` : ''}AND ${inScope(syntax, scope, table)}`;
}

/** As `b`, the type with this id, or the one below all its domains. */
export function baseType(id: string, modifier: string): string {
  return `LATERAL (
    WITH RECURSIVE below (id, modifier, depth) AS (
      SELECT ${id}, ${modifier}, 0 UNION ALL
      SELECT typbasetype, typtypmod, depth + 1 FROM below JOIN pg_type ON oid = id WHERE typtype = 'd')
    SELECT format_type(id, modifier) AS declared, modifier,
      CASE WHEN typcategory = 'A' THEN 'array' WHEN typtype = 'c' THEN 'record' WHEN typname = 'bit' THEN 'bit string'
        WHEN typname = 'citext' OR typnamespace = 'pg_catalog'::regnamespace THEN format_type(id, NULL)
        ELSE 'user-defined' END AS native
    FROM below JOIN pg_type ON oid = id ORDER BY depth DESC LIMIT 1) b`;
}

/** From `pg_catalog`, as `information_schema` shows no key to a role that can only select, and no materialized view. */
export const catalog: CatalogSql = {
  columns: (scope) => `
    SELECT n.nspname AS schema, c.relname AS table, ${VISIBLE} AS "isInDefaultSchema", c.relkind IN ('v', 'm') AS "isView",
      a.attname AS name, b.native,
      CASE b.native WHEN 'money' THEN format('money(19,%s)', scale(1::money::numeric)) ELSE b.declared END AS declared,
      CASE WHEN b.native LIKE 'character%' AND b.modifier > 4 THEN b.modifier - 4 END AS length,
      CASE WHEN b.native LIKE 'time%' THEN coalesce(nullif(b.modifier, -1), 6) END AS fraction,
      CASE b.native WHEN 'money' THEN substring(0.5::numeric::money::text FROM '0([.,])') END AS "decimalMark",
      a.attcollation IN (SELECT oid FROM pg_collation WHERE NOT collisdeterministic) AS "hasLooseCollation",
      NOT (a.attnotnull OR t.typnotnull) AS nullable,
      EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary AND a.attnum = ANY (indkey[0:indnkeyatts - 1])) AS "primaryKey",
      a.attidentity <> '' OR coalesce(pg_get_expr(d.adbin, c.oid) LIKE '%nextval%', false) AS "autoIncrement",
      a.attgenerated <> '' AS computed,
      CASE WHEN a.attgenerated <> '' THEN pg_get_expr(d.adbin, c.oid) END AS "computedBy",
      CASE a.attgenerated WHEN '' THEN coalesce(pg_get_expr(d.adbin, c.oid), pg_get_expr(t.typdefaultbin, 0)) END AS "defaultSql"
    FROM ${TABLES}
      JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
      JOIN pg_type t ON t.oid = a.atttypid
      LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum,
      ${baseType('a.atttypid', 'a.atttypmod')}
    WHERE ${wanted(scope)} ORDER BY n.nspname, c.relname, a.attnum`,

  // By joins. With a subquery for each table the planner expects so much work that it first spends seconds on compiling.
  keys: (scope) => `
    SELECT n.nspname AS schema, c.relname AS table,
      CASE WHEN k.kind IN ('primary', 'unique') AND ${HAS_HEIRS} THEN 'index'
        WHEN k.kind = 'heir' AND c.relispartition THEN 'partition' ELSE k.kind END AS kind,
      k.name, k.position, own.attname AS column, other.attname AS referenced
    FROM ${TABLES} JOIN (
      SELECT indrelid AS relation, CASE WHEN NOT indisunique THEN 'index' WHEN indisprimary THEN 'primary' ELSE 'unique' END AS kind,
        i.relname::text AS name, position, own, NULL::smallint AS other
      FROM pg_index JOIN pg_class i ON i.oid = indexrelid, unnest(indkey[0:indnkeyatts - 1]) WITH ORDINALITY u (own, position)
      WHERE indisvalid AND indpred IS NULL
      UNION ALL SELECT conrelid, 'self', conname, position, own, confkey[position]
      FROM pg_constraint, unnest(conkey) WITH ORDINALITY u (own, position) WHERE conrelid = confrelid AND contype = 'f'
      UNION ALL SELECT conrelid, 'referring', ((pn.nspname || '.' || p.relname) COLLATE "C"), 0, own, NULL
      FROM pg_constraint JOIN pg_class p ON p.oid = confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace, unnest(conkey) own
      UNION ALL SELECT confrelid, 'referenced', NULL, 0, NULL, other FROM pg_constraint, unnest(confkey) other WHERE contype = 'f'
      UNION ALL SELECT oid, 'foreign', NULL, 0, NULL, NULL FROM pg_class WHERE relkind = 'f'
      UNION ALL SELECT oid, 'triggered', NULL, 0, NULL, NULL FROM pg_class
      WHERE relhasrules OR oid IN (SELECT tgrelid FROM pg_trigger WHERE NOT tgisinternal AND tgenabled <> 'D')
      UNION ALL SELECT inhrelid, 'heir', ((pn.nspname || '.' || p.relname) COLLATE "C"), 0, NULL, NULL
      FROM pg_inherits JOIN pg_class p ON p.oid = inhparent JOIN pg_namespace pn ON pn.oid = p.relnamespace) k ON k.relation = c.oid
      LEFT JOIN pg_attribute own ON own.attrelid = c.oid AND own.attnum = k.own
      LEFT JOIN pg_attribute other ON other.attrelid = c.oid AND other.attnum = k.other
    WHERE ${wanted(scope)}`,

  together: (columns, keys) =>
    `SELECT (SELECT json_agg(found) FROM (${columns}) found) AS columns, (SELECT json_agg(found) FROM (${keys}) found) AS keys`,

  tables: (scope) => `
    SELECT n.nspname AS schema, c.relname AS name, ${VISIBLE} AS "isInDefaultSchema", c.relkind IN ('v', 'm') AS "isView",
      (SELECT pn.nspname || '.' || p.relname
        FROM pg_inherits JOIN pg_class p ON p.oid = inhparent JOIN pg_namespace pn ON pn.oid = p.relnamespace
        WHERE inhrelid = c.oid AND c.relispartition) AS "partOf"
    FROM ${TABLES} WHERE ${wanted(scope)} ORDER BY n.nspname, c.relname`,

  tableNames: `SELECT c.relname AS name FROM ${TABLES} WHERE ${wanted({ schemas: [], names: [], everything: true })}`,

  // A row of the catalog has the number of the transaction that wrote it last.
  server: (scope) => `
    SELECT concat_ws(' ', current_database(), inet_server_addr(), inet_server_port(), pg_postmaster_start_time()) AS database,
      current_setting('lc_monetary'), count(*), sum(x.xmin::text::bigint)
    FROM ${TABLES} JOIN (
      SELECT oid, xmin FROM pg_class UNION ALL SELECT attrelid, xmin FROM pg_attribute UNION ALL SELECT adrelid, xmin FROM pg_attrdef
      UNION ALL SELECT indrelid, xmin FROM pg_index UNION ALL SELECT confrelid, xmin FROM pg_constraint) x ON x.oid = c.oid
    WHERE ${wanted(scope)}`,
};
