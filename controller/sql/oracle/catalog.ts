import type { CatalogScope, CatalogSql } from '../dialect.ts';
import { inScope } from '../fragments.ts';
import { syntax } from './syntax.ts';

const OWN_SCHEMA = `SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')`;
const DATABASE = `SYS_CONTEXT('USERENV', 'SERVER_HOST') || ' ' || SYS_CONTEXT('USERENV', 'SERVICE_NAME')`;

const flag = (condition: string): string => `CASE WHEN ${condition} THEN 1 ELSE 0 END`;

function wanted(scope: CatalogScope, schema: string, name: string): string {
  return inScope(syntax, scope, { schema, name, isInDefaultSchema: `${schema} = ${OWN_SCHEMA}` });
}

export const catalog: CatalogSql = {
  columns: (scope) => `
    SELECT c.owner AS "schema", c.table_name AS "table", ${flag(`c.owner = ${OWN_SCHEMA}`)} AS "isInDefaultSchema",
      (SELECT COUNT(*) FROM all_views v WHERE v.owner = c.owner AND v.view_name = c.table_name) AS "isView",
      c.column_name AS "name", c.data_type AS "native",
      CASE WHEN c.data_type = 'NUMBER' AND c.data_scale IS NOT NULL THEN 'number(' || NVL(c.data_precision, 38) || ',' || c.data_scale || ')' END AS "declared",
      c.char_length AS "length", CASE WHEN c.data_type LIKE 'TIMESTAMP%' THEN c.data_scale END AS "fraction",
      ${flag(`c.nullable = 'Y'`)} AS "nullable", ${flag(`c.identity_column = 'YES'`)} AS "autoIncrement",
      ${flag(`c.virtual_column = 'YES'`)} AS "computed", c.data_default AS "defaultSql",
      (SELECT COUNT(*) FROM all_constraints p JOIN all_cons_columns k ON k.owner = p.owner AND k.constraint_name = p.constraint_name
       WHERE p.constraint_type = 'P' AND p.owner = c.owner AND p.table_name = c.table_name AND k.column_name = c.column_name) AS "primaryKey"
    FROM all_tab_cols c WHERE c.hidden_column = 'NO' AND ${wanted(scope, 'c.owner', 'c.table_name')}
    ORDER BY c.owner, c.table_name, c.column_id`,

  keys: (scope) => `
    SELECT p.owner AS "schema", p.table_name AS "table", CAST(DECODE(p.constraint_type, 'P', 'primary', 'unique') AS VARCHAR2(10)) AS "kind",
      p.constraint_name AS "name", k.position AS "position", k.column_name AS "column", NULL AS "referenced"
    FROM all_constraints p JOIN all_cons_columns k ON k.owner = p.owner AND k.constraint_name = p.constraint_name
    WHERE p.constraint_type IN ('P', 'U') AND p.validated = 'VALIDATED' AND ${wanted(scope, 'p.owner', 'p.table_name')}
    UNION ALL SELECT r.owner, r.table_name, CASE WHEN k.column_name IS NULL THEN 'referenced' ELSE 'self' END,
      f.constraint_name, r.position, k.column_name, r.column_name
    FROM all_constraints f JOIN all_cons_columns r ON r.owner = f.r_owner AND r.constraint_name = f.r_constraint_name
      LEFT JOIN all_cons_columns k
        ON k.owner = r.owner AND k.table_name = r.table_name AND k.constraint_name = f.constraint_name AND k.position = r.position
    WHERE ${wanted(scope, 'r.owner', 'r.table_name')}`,

  tableNames: `SELECT table_name AS "name" FROM all_tables WHERE owner = ${OWN_SCHEMA}`,

  server: (scope) =>
    `SELECT ${DATABASE} AS "database", COUNT(*) AS "n", MAX(last_ddl_time) AS "m" FROM all_objects WHERE ${wanted(scope, 'owner', 'object_name')}`,
};
