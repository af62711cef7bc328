import type { Flaw, Path } from '../support/flaw.ts';
import { suggest } from '../support/suggest.ts';
import { filterAndSortColumns } from './filter.ts';
import { hasColumn, type ColumnUse, type Job, type JobTable, type OperationType } from './job.ts';

/** What would go wrong if the job ran on its tables. Paths are within its config. */
export function tableFlaws(type: OperationType, job: Job): Flaw[] {
  const columns = [...filterAndSortColumns(job.config), ...type.columns(job.config)];
  return [...identityFlaws(job), ...columns.flatMap((use) => columnFlaws(job, use)), ...(type.flaws?.(job) ?? [])];
}

function columnFlaws(job: Job, { side, column, path }: ColumnUse): Flaw[] {
  if (side === 'target' && (column === job.guidColumn || job.target.key.includes(column))) {
    const message = `${column} identifies the target's rows, and writing it could overwrite unrelated ones`;
    return [{ path, message }];
  }
  return missingColumn(side === 'either' ? [job.source, job.related] : [job[side]], column, path);
}

/** A flaw, if the column is known to be in none of the tables. */
export function missingColumn(tables: readonly JobTable[], column: string, path: Path): Flaw[] {
  if (tables.some((table) => !table.columns || hasColumn(table, column))) return [];
  const known = tables.flatMap(({ columns = [] }) => columns.map(({ name }) => name));
  const where = tables.map(({ slug, table }) => `${slug}.${table}`).join(' or ');
  return [{ path, message: `there is no column "${column}" in ${where}.${suggest(column, known)}` }];
}

/** Whatever GUIDName says, an upsert matches on the column that is called "GU" and the name of the primary key. */
function identityFlaws({ target, guidColumn, replace }: Job): Flaw[] {
  if (!target.columns) return [];
  const { table, key } = target;
  const matched = `GU${key.length === 1 ? String(key[0]) : `ID${table}`}`;
  if (key.length !== 1 || !hasColumn(target, matched)) {
    const message = `${table} needs a single primary key and a column ${matched}, or every run would add its rows again`;
    return [{ path: [], message }];
  }
  if (guidColumn !== matched) {
    return [{ path: ['GUIDName'], message: `must be ${matched}: that is the column on which ${table} matches rows` }];
  }
  const message = `Replace can delete only from a table whose primary key is ID${table}`;
  return replace && key[0] !== `ID${table}` ? [{ path: [], message }] : [];
}
