import { IDENTIFIER } from '../../mesh/names.ts';
import type { Column } from '../../sql/columns.ts';
import { literal } from '../../sql/literals.ts';
import { liveOnly } from '../../sql/soft-delete.ts';
import type { Kind } from '../../sql/storage.ts';
import { comparisonOf } from '../../sql/where.ts';
import { filterAndSortColumns, sortColumns, termsOf } from '../filter.ts';
import { columnOf, type Job, type JobTable } from '../job.ts';
import { engineNameOf, engineOf, storageIn } from './engines.ts';
import { Select } from './select.ts';
import { columnValue } from './values.ts';

const UNSORTABLE: ReadonlySet<Kind> = new Set(['json', 'array', 'other', 'binary']);

type Operand = string | number | boolean;

/** A condition or a bracket, joined to the one before it. */
export interface Term {
  Operator: string;
  Connector?: 'AND' | 'OR';
  Column?: string;
  Value?: Operand | Operand[];
  /** The keys that lead into a JSON column. Only where the engine has `jsonMember`. */
  path?: string[];
  byDay?: boolean;
}

/** The rows of a job's source that its filter lets through. `reads` are columns that it has some other use for. */
export function selectSource(job: Job, terms: readonly Term[] = [], reads: readonly string[] = []): Select {
  const { source, config } = job;
  const select = new Select(source);
  const filter = [...termsOf(config.FilterExpression), ...terms];
  if (filter.length) select.where.push(`(${filterSql(source, filter)})`);
  if (![...reads, ...filter.map(({ Column }) => Column)].includes('Deleted'))
    select.where.push(...withoutDeleted(job, source));
  return select;
}

/** As `selectSource`, in the order of SortField and then of the key. */
export function selectSorted(job: Job): Select {
  const select = selectSource(job);
  select.orderBy.push(...orderOf(job.source, sortColumns(job.config)));
  return select;
}

export function filtersOnDeleted({ config }: Job): boolean {
  return filterAndSortColumns(config).some(({ column, path }) => column === 'Deleted' && path[0] !== 'SortField');
}

export function withoutDeleted({ allowDeletedRows }: Job, { engine, columns }: JobTable, alias = 's'): string[] {
  return allowDeletedRows ? [] : liveOnly(engine, columns, alias);
}

/** An order that is the same from run to run: the key breaks ties, or failing that every column that can be sorted. */
export function orderOf(table: JobTable, first: readonly string[] = []): string[] {
  const sortable = (table.columns ?? [])
    .map(({ name }) => name)
    .filter((name) => IDENTIFIER.test(name) && !UNSORTABLE.has(storageIn(table, name).kind));
  const names = new Set([...first, ...(table.key.length ? table.key : sortable)]);
  return [...names].map((name) => columnValue(table, name).raw);
}

function filterSql(table: JobTable, terms: readonly Term[]): string {
  const parts = terms.map((term, index) => {
    const isFirst = index === 0 || terms[index - 1]?.Operator === '(';
    const connector = isFirst || term.Operator === ')' ? '' : `${term.Connector ?? 'AND'} `;
    return connector + (term.Column === undefined ? term.Operator : conditionSql(table, term.Column, term));
  });
  return parts.join(' ');
}

function conditionSql(table: JobTable, name: string, { Operator, Value = [], path = [], byDay }: Term): string {
  const { raw, sql } = columnValue(table, name);
  const engine = engineOf(table);
  const inside = path.length ? engine.jsonMember?.(raw, path) : undefined;
  // A member of JSON is compared as a number with a number, and as text with anything else.
  const column: Column = inside ? { name, type: 'decimal' } : (columnOf(table, name) ?? { name, type: 'text' });
  const comparison = comparisonOf(engineNameOf(table), column, inside ?? raw);
  const subject = byDay ? engine.day(inside ?? sql) : comparison.operand;
  if (Operator.startsWith('IS ')) return `${subject} ${Operator}`;
  const values = [Value].flat().map((one) => {
    const isText = byDay === true || Operator.endsWith('LIKE') || String(one).includes('{~');
    return isText ? textSql(table, String(one)) : comparison.literal(one);
  });
  return `${subject} ${Operator} ${Operator.endsWith('IN') ? `(${values.join(', ')})` : values.join()}`;
}

/** In pieces, where the hub would read `{~` as the start of a template. */
function textSql(table: JobTable, text: string): string {
  const pieces = text.split(/(?<=\{)(?=~)/).map((piece) => literal(table.engine, piece));
  return pieces.reduce(engineOf(table).concat);
}
