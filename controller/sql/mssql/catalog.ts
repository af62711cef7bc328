import type { CatalogScope, CatalogSql } from '../dialect.ts';
import { inScope } from '../fragments.ts';
import { syntax } from './syntax.ts';

const SCHEMA = 'SCHEMA_NAME(o.schema_id)';
const VISIBLE = 'o.object_id = OBJECT_ID(QUOTENAME(o.name))';
const TYPE = 'COALESCE(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id))';

function wanted(scope: CatalogScope): string {
  return `o.type IN ('U', 'V') AND ${inScope(syntax, scope, { schema: SCHEMA, name: 'o.name', isInDefaultSchema: VISIBLE })}`;
}

export const catalog: CatalogSql = {
  columns: (scope) => `
    SELECT ${SCHEMA} AS [schema], o.name AS [table], IIF(${VISIBLE}, 1, 0) AS isInDefaultSchema, IIF(o.type = 'V', 1, 0) AS isView,
      c.name, IIF(${TYPE} = 'timestamp', 'binary', ${TYPE}) AS native,
      IIF(${TYPE} IN ('decimal', 'numeric', 'money', 'smallmoney'), CONCAT('decimal(', c.precision, ',', c.scale, ')'), REPLACE(${TYPE}, 'tinyint', 'tinyint unsigned')) AS declared,
      COLUMNPROPERTY(o.object_id, c.name, 'charmaxlen') AS length, IIF(${TYPE} LIKE '%time%', c.scale, NULL) AS fraction,
      c.collation_name AS [collation], c.is_nullable AS nullable, c.is_identity AS autoIncrement, c.is_computed AS computed,
      OBJECT_DEFINITION(c.default_object_id) AS defaultSql,
      (SELECT COUNT(*) FROM sys.indexes i JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
       WHERE i.object_id = o.object_id AND i.is_primary_key = 1 AND k.column_id = c.column_id) AS primaryKey
    FROM sys.objects o JOIN sys.columns c ON c.object_id = o.object_id
    WHERE ${wanted(scope)} ORDER BY o.object_id, c.column_id`,

  keys: (scope) => `
    SELECT ${SCHEMA} AS [schema], o.name AS [table], IIF(i.is_primary_key = 1, 'primary', IIF(i.is_unique = 1, 'unique', 'index')) AS kind,
      i.name, k.key_ordinal AS position, COL_NAME(o.object_id, k.column_id) AS [column], NULL AS referenced
    FROM sys.objects o JOIN sys.indexes i ON i.object_id = o.object_id
      JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
    WHERE ${wanted(scope)} AND i.has_filter = 0 AND i.is_disabled = 0 AND k.key_ordinal > 0
    UNION ALL SELECT ${SCHEMA}, o.name, IIF(f.parent_object_id = o.object_id, 'self', 'referenced'), OBJECT_NAME(f.constraint_object_id),
      f.constraint_column_id, IIF(f.parent_object_id = o.object_id, COL_NAME(o.object_id, f.parent_column_id), NULL),
      COL_NAME(o.object_id, f.referenced_column_id)
    FROM sys.objects o JOIN sys.foreign_key_columns f ON f.referenced_object_id = o.object_id WHERE ${wanted(scope)}`,

  tableNames: `SELECT o.name FROM sys.objects o WHERE o.type = 'U' AND ${VISIBLE}`,

  server: () =>
    `SELECT CONCAT(@@SERVERNAME, ' ', DB_NAME()) AS [database], COUNT(*) AS n, MAX(modify_date) AS m FROM sys.objects`,
};
