import { whyUnusable } from '../connectors/databeacon/column-names.ts';
import { constantIn } from '../sql/defaults.ts';
import { DIALECTS } from '../sql/dialects.ts';
import { isAuditColumn } from '../sql/soft-delete.ts';
import { isNumeric } from '../sql/storage.ts';
import { diagnosticsIf, type Diagnostic } from '../support/diagnostic.ts';
import { columnOf, hasColumn, type ColumnUse, type Job } from './job.ts';
import { engineOf, storageIn } from './sql/engines.ts';

/** Why a databeacon could not write the target right, whichever columns it is given. */
export function targetDiagnostics(job: Job): Diagnostic[] {
  const { target } = job;
  if (!engineOf(target).target) {
    const message = `a databeacon changes values that it writes to ${target.engine}, unseen. Use a Mapping with fields`;
    return [{ path: [], message }];
  }
  if (!target.columns) return [];
  const unmatched = identityDiagnostics(job);
  return unmatched.length ? unmatched : [...keyDiagnostics(job), ...insertDiagnostics(job)];
}

export function writtenColumnDiagnostics({ guidColumn, target }: Job, { column, path }: ColumnUse): Diagnostic[] {
  return diagnosticsIf(
    [
      column === guidColumn || target.key.includes(column),
      path,
      `${column} identifies the target's rows, and writing it could overwrite unrelated ones`,
    ],
    [
      isAuditColumn(column),
      path,
      `a databeacon keeps its own values in a column called ${column}. Write it under another name`,
    ],
    [
      (columnOf(target, column)?.decimalMark ?? '.') !== '.',
      path,
      `${column} is money, which this server reads with a decimal comma. Make it numeric`,
    ],
  );
}

/** In a new row, a databeacon writes "" or 0 to each column that it is not given, and null only to a date or a time. */
export function lostDefaultDiagnostics(job: Job, uses: readonly ColumnUse[]): Diagnostic[] {
  const { target, guidColumn, allowBlankColumns } = job;
  const isFilled = (name: string): boolean =>
    name === guidColumn ||
    target.key.includes(name) ||
    isAuditColumn(name) ||
    uses.some(({ side, column }) => side === 'target' && column === name);
  const unfilled = (target.columns ?? []).filter(({ name, computed }) => !isFilled(name) && !computed);
  const blank = unfilled.filter(({ defaultSql, type }) => defaultSql === undefined && type !== 'datetime');
  const names = blank.map(({ name }) => `${target.table}.${name}`).join(', ');
  return [
    ...unfilled.flatMap(({ name, defaultSql }) =>
      diagnosticsIf([
        defaultSql !== undefined && !/^(0(\.0*)?|false)?$/.test(constantIn(defaultSql) ?? defaultSql),
        [],
        `a databeacon would write "" or 0 to ${target.table}.${name} in place of its default. Write that column too, or use a Mapping with fields`,
      ]),
    ),
    ...diagnosticsIf([
      blank.length && !allowBlankColumns,
      [],
      `a databeacon would write "" or 0 to ${names} in place of null. Write each of the target's columns, use a Mapping with fields, or say allowBlankColumns: true to accept that`,
    ]),
  ];
}

/** Whatever GUIDName says, an upsert matches on the column that is called "GU" and the name of the primary key. */
function identityDiagnostics({ target, guidColumn, otherRows }: Job): Diagnostic[] {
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
  return otherRows === 'delete' && key[0] !== `ID${table}` ? [{ path: [], message }] : [];
}

function keyDiagnostics({ target }: Job): Diagnostic[] {
  const { table, key, live } = target;
  const [id = ''] = key;
  return diagnosticsIf(
    [
      columnOf(target, id)?.autoIncrement === false,
      [],
      `the database must number ${table}.${id} itself, or only one row would go in`,
    ],
    [
      live?.facts && live.endpointKey !== id,
      [],
      `a databeacon does not take ${id} for the key of ${table}. It sees only the schema public, and mixes in the key ` +
        'of a same-named table in another. Move or rename one of them',
    ],
  );
}

/** An insert names every column of the table, also those that the job leaves alone. */
function insertDiagnostics({ target, otherRows }: Job): Diagnostic[] {
  const { table, engine, server, columns = [] } = target;
  const flag = hasColumn(target, 'Deleted') ? storageIn(target, 'Deleted').kind : 'integer';
  const isFlag = isNumeric(flag) || (flag === 'boolean' && otherRows !== 'delete');
  return [
    ...diagnosticsIf([
      !isFlag,
      [],
      `a databeacon writes 0 and 1 to ${table}.Deleted. Make it an integer, or rename it`,
    ]),
    ...columns.flatMap(({ name, computed }) => {
      const unusable = whyUnusable(name, { name: table, engine, server });
      return diagnosticsIf(
        [unusable, [], `a databeacon cannot insert into ${table}, as "${name}" ${String(unusable)}. Rename the column`],
        // SQLite hides such a column from the databeacon.
        [
          computed && !DIALECTS[engine]?.writing.hidesGenerated,
          [],
          `a databeacon cannot insert into ${table}, as ${name} is generated. Move it to a view`,
        ],
      );
    }),
  ];
}
