import { literal, quote } from '../sql/literals.ts';
import { isDeletedFlag, notDeleted } from '../sql/soft-delete.ts';
import type { Storage } from '../sql/storage.ts';
import { textOf, valueOf, type Flow, type Output } from './flow.ts';
import { columnOf, type Job } from './job.ts';
import { OK, VERDICTS } from './reasons.ts';
import { engineOf, storageIn } from './sql/engines.ts';
import { columnValue } from './sql/values.ts';
import type { Refusal, Rows, Steps } from './steps.ts';
import { JSON_STRING, queryTask, replace } from './tasks.ts';
import { patternOf } from './templates.ts';

/** Marks the place of the GUIDs in a statement. */
const GUIDS = '\0';

/** More than any column can be declared with. */
const ANY_PLACES = 9999;

/**
 * Asks the target whether the rows may be written. With `comparesGuids` it is sent their GUIDs, as only it knows which
 * it takes for the same. `carried` are further expressions to select.
 */
export function check(steps: Steps, rows: Rows, comparesGuids: boolean, carried: readonly string[]): void {
  const { flow, job } = steps;
  const { target, guidColumn } = job;
  const names = [guidColumn, ...rows.columns.keys()];
  const none = (columns: readonly string[]): string =>
    `SELECT ${columns.map((name) => columnValue(target, name, 't').raw).join(', ')} FROM ${tableSql(job)} WHERE 1 = 0`;
  const refusals = [...steps.refusals, ...settingRefusals(job, names), ...narrowingRefusals(job, names)];
  const writer = engineOf(target).target;
  // Naming the columns makes the statement fail if one is gone.
  const selected = [`EXISTS (${none(names)}) AS named`, ...carried].join(', ');
  // Without the limit, PostgreSQL works the verdict out again for the pass.
  const statement = (): string => verdictSql(refusals, `, ${selected} ${engineOf(target).limit(1)}`);
  if (!comparesGuids || !writer) {
    queryTask(flow, 'check', target, statement());
    return;
  }

  const distinct = writer.distinctIn(columnOf(target, guidColumn), none([guidColumn]), GUIDS);
  refusals.push([`(SELECT COUNT(*) FROM (${distinct}) d) <> ${textOf(rows.count)}`, 'rows-share-a-guid']);
  const part = `(?:${JSON_STRING}|[^"}])*`;
  const guids = replace(flow, 'guids', rows.json, `\\{${part}?"${guidColumn}":(${JSON_STRING})${part}\\}`, '$1');
  const escaped = replace(flow, 'escape-guids', guids, writer.doubled, '$&$&');
  const around = statement()
    .replaceAll('$', '$$$$')
    .replace(GUIDS, () => '$&');
  queryTask(flow, 'check', target, valueOf(replace(flow, 'check-sql', escaped, '^[^]+', around)));
}

function settingRefusals({ target }: Job, columns: readonly string[]): Refusal[] {
  const { isLax, isNotInUtc } = engineOf(target).target ?? {};
  const takesInstants = columns.some((column) => storageIn(target, column).kind === 'instant');
  const refusals: Refusal[] = [];
  if (isLax) refusals.push([isLax, 'target-is-not-strict']);
  if (isNotInUtc && takesInstants) refusals.push([isNotInUtc, 'target-is-not-in-utc']);
  return refusals;
}

/** Values are checked against the places that the columns had when the graph was made. */
function narrowingRefusals({ target }: Job, columns: readonly string[]): Refusal[] {
  const schema = engineOf(target).target?.currentSchema;
  const expected = columns.flatMap((column) => {
    const places = placesOf(storageIn(target, column));
    return places === undefined ? [] : [`WHEN '${column}' THEN ${places}`];
  });
  if (!schema || !expected.length) return [];
  const places =
    "CASE WHEN data_type = 'date' THEN -1 WHEN data_type IN ('real', 'float') THEN 0 " +
    'ELSE COALESCE(numeric_scale, datetime_precision) END';
  const narrowed =
    `SELECT 1 FROM information_schema.columns WHERE table_schema = ${schema} AND table_name = ${literal(target.engine, target.table)} ` +
    `AND ${places} < CASE column_name ${expected.join(' ')} END`;
  return [[`EXISTS (${narrowed})`, 'target-was-narrowed']];
}

/** Undefined for a column that cannot come to round more than it does. */
function placesOf({ kind, scale }: Storage): number | undefined {
  if (kind === 'decimal' || kind === 'double') return scale ?? ANY_PLACES;
  return kind === 'datetime' || kind === 'instant' || kind === 'time' ? (scale ?? 0) : undefined;
}

/** SQL for numbers of rows. */
export interface Counts {
  /** Those that were sent to the target. */
  total: string;
  /** Those that it took. Absent where it is known to have taken all. */
  taken?: string;
}

/** Gives 1 if the target took all the rows, and holds others too. An empty source is no ground to delete. */
export function hasOtherRows(flow: Flow, job: Job, { total, taken }: Required<Counts>): Output {
  const hasOthers = `${taken} = ${total} AND ${total} > 0 AND COUNT(*) > ${total}`;
  const sql = `SELECT CASE WHEN ${hasOthers} THEN 1 ELSE 0 END AS other ${ownRowsSql(job)}`;
  return queryTask(flow, 'count-target', job.target, sql)('Rows[0].other');
}

/** Asks the target whether it holds the rows that were sent, each once, and no others unless it may. */
export function confirm(flow: Flow, job: Job, { total, taken }: Counts): void {
  const guid = columnValue(job.target, job.guidColumn, 't').raw;
  const hasOthers = `COUNT(*) > ${total}`;
  const others: Record<Job['otherRows'], Refusal[]> = {
    keep: [],
    fail: [[hasOthers, 'groups-have-vanished']],
    delete: [
      [`${hasOthers} AND ${total} = 0`, 'source-is-empty'],
      [hasOthers, 'stale-rows-remain'],
    ],
  };
  const rejected: Refusal[] = taken === undefined ? [] : [[`${taken} <> ${total}`, 'rows-were-rejected']];
  const refusals: Refusal[] = [
    ...rejected,
    [`COUNT(${guid}) > COUNT(DISTINCT ${guid})`, 'target-holds-a-guid-twice'],
    [`COUNT(*) < ${total}`, 'target-lacks-rows'],
    ...others[job.otherRows],
  ];
  queryTask(flow, 'confirm', job.target, verdictSql(refusals, ` ${ownRowsSql(job)}`));
}

/** Fails the run unless the query, which has been added, found nothing to refuse. */
export function obey(flow: Flow, query: keyof typeof VERDICTS): void {
  const [gate, failure] = VERDICTS[query];
  flow.gate(gate, flow.taskNamed(query)('Rows[0].pass'), failure);
}

/** Where there may be other writers, the fixed text of the GUID tells this job's rows from theirs. */
function ownRowsSql(job: Job): string {
  const { target, guidColumn, config, otherRows } = job;
  const guid = columnValue(target, guidColumn, 't');
  const text = guid.kind === 'other' ? engineOf(target).text(guid.raw) : guid.raw;
  const conditions = [
    ...(target.columns?.some(isDeletedFlag) ? [notDeleted(target.engine, 't')] : []),
    ...(otherRows === 'delete' ? [] : [`${text} LIKE '${patternOf(config.GUIDTemplate)}'`]),
  ];
  return `FROM ${tableSql(job)}${conditions.length ? ` WHERE ${conditions.join(' AND ')}` : ''}`;
}

function tableSql({ target }: Job): string {
  return `${quote(target.engine, target.table)} t`;
}

/** Selects the first refusal that holds as `verdict`, and the `pass` for a gate. `rest` follows the verdict. */
function verdictSql(refusals: readonly Refusal[], rest: string): string {
  const cases = refusals.map(([condition, ...words]) => `WHEN ${condition} THEN '${words.join(' ')}'`);
  const verdict = `SELECT CASE ${cases.join(' ')} ELSE '${OK}' END AS verdict${rest}`;
  return `SELECT v.*, CASE verdict WHEN '${OK}' THEN 'Operation.ok' END AS pass FROM (${verdict}) v`;
}
