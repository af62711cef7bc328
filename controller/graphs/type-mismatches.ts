import type { Computing } from '../sql/computing.ts';
import { isFloat, isNumeric, isTemporal, isText, isWhole, type Storage } from '../sql/storage.ts';
import { groupBy } from '../support/collections.ts';
import { textOf } from './flow.ts';
import type { Job } from './job.ts';
import { engineOf, storageIn } from './sql/engines.ts';
import type { Origin, Rows, Steps } from './steps.ts';
import { find } from './tasks.ts';
import { literalOf } from './templates.ts';

// Databases round and trim without an error. The hub can run nothing on rows but a regular expression on their JSON,
// so each pattern here matches, from its start, a JSON value that a column would not keep.

/** It captures the next quote, and not the mark: graphs in ASCII are read faster, and take half the memory. */
const DAMAGE = String.raw`\uFFFD[^"]*(")`;
const SHORTEST_GUID = 5;
const CHARACTER = String.raw`(?:[^"\\]|\\.)`;

const morePlacesThan = (scale: number): string => String.raw`"?-?(?:\d*\.\d{${scale}}\d*[1-9]\d*[",}]|[\d.]+[eE]-)`;
const moreDigitsThan = (digits: number): string => String.raw`"?-?[0.]*[1-9](?:\.?\d){${digits - 1}}[\d.]*[1-9]`;
const finerSecondsThan = (scale: number): string => String.raw`"[^"]*:\d\d\.\d{${scale}}\d*[1-9]`;
const spaceAfter = (length: number): string => `"${CHARACTER}{${length},} "`;
const TIME_OF_DAY = String.raw`"[\d-]{10}[T ][^"]*[1-9]`;
const OFFSET = String.raw`"[^"]*:\d\d(?:\.\d+)? ?[+-][0:]*[1-9]`;
const DATE = String.raw`"\d{4}-`;
const OBJECT = '[{[]';
const NO_VALUE = String.raw`"${CHARACTER}*?(?:\[object Object\]|Invalid Date)`;

/**
 * Refuses rows that hold damaged text, or a value that the target would not keep as it is. `hasRowKey` says that the
 * GUID is an integer key in fixed text.
 */
export function refuseTypeMismatches(steps: Steps, { json, columns }: Rows, hasRowKey: boolean): void {
  const { job, flow } = steps;
  // An untyped column can hold text, whatever it is declared as.
  const isInteger = hasRowKey && !engineOf(job.source).hasUntypedColumns;
  const isTrimmed = isInteger && !job.config.GUIDTemplate.endsWith(' ');
  const guid = mismatchesOf(job, job.guidColumn, { kind: 'text', isTrimmed });
  if (literalOf(job.config.GUIDTemplate).length < SHORTEST_GUID) guid.push(`"${CHARACTER}{0,${SHORTEST_GUID - 1}}"`);
  const rules = [...columns].map(([column, origin]) => [column, mismatchesOf(job, column, origin)] as const);
  const mismatch = anyColumn([[job.guidColumn, guid], ...rules]);
  const found = textOf(
    job.allowDamagedText
      ? find(flow, 'mismatch', json, mismatch)
      : find(flow, 'mismatch', json, `${mismatch}|${DAMAGE}`, '$1$2'),
  );
  if (!job.allowDamagedText) steps.refuse(`'${found}' = '"'`, 'text-was-damaged');
  if (guid.length) steps.refuse(`'${found}' = '${job.guidColumn}'`, 'guid-would-change');
  steps.refuse(`'${found}' <> ''`, 'value-would-change', found);
}

/** A pattern for a column that holds one of the values given for it. It captures the column's name. */
export function anyColumn(rules: readonly (readonly [column: string, patterns: readonly string[]])[]): string {
  const pairs = rules.flatMap(([column, patterns]) => patterns.map((pattern) => ({ column, pattern })));
  const choices = [...groupBy(pairs, ({ pattern }) => pattern)].map(
    ([pattern, same]) => `(?:${same.map(({ column }) => column).join('|')})":(?:${pattern})`,
  );
  return String.raw`[{,]"(?=(\w+))(?:${choices.join('|') || '(?!)'})`;
}

function mismatchesOf(job: Job, column: string, origin: Origin): string[] {
  const storage = storageIn(job.target, column);
  const source = engineOf(job.source);
  const target = engineOf(job.target);
  const isLenient = target.hasUntypedColumns === true;
  const { madeBy } = origin;
  return [
    ...(isNumeric(storage.kind) ? numberMismatches(storage, origin, isLenient) : []),
    ...(isText(storage.kind) ? textMismatches(storage, origin, target) : []),
    ...timeMismatches(storage),
    // Bytes come as an object.
    (madeBy === 'solver' || source.hasUntypedColumns === true) && OBJECT,
    // The driver would round it, if the column has become a bigint.
    origin.kind === 'integer' && source.roundsBigints === true && String.raw`-?\d{16}`,
    madeBy === 'solver' && storage.kind !== 'boolean' && 'false',
    madeBy === 'template' && NO_VALUE,
    madeBy === 'template' && isNumeric(storage.kind) && (job.keepNulls || !isLenient) && '"(?:false)?"',
  ].filter((pattern) => pattern !== false);
}

function numberMismatches({ kind, scale }: Storage, origin: Origin, isLenient: boolean): string[] {
  if (kind === 'bit') return ['"', String.raw`\d{16}`, morePlacesThan(0)];
  if (isWhole(kind)) return isLenient ? [] : [morePlacesThan(0)];
  if (origin.isInexact) return [];
  const places = scale === undefined ? [] : [morePlacesThan(scale)];
  if (!isFloat(kind) || origin.kind === 'single') return places;
  if (kind === 'single') return [...places, String.raw`(?!"?-?\d{7}[",}])${moreDigitsThan(6)}`];
  return origin.kind === 'double' ? places : [...places, moreDigitsThan(origin.kind ? 15 : 17)];
}

function textMismatches({ kind, length }: Storage, origin: Origin, target: Computing): string[] {
  if (target.bindsNumbersAsFloats) return origin.kind && isNumeric(origin.kind) ? [String.raw`-?\d`] : [];
  if (origin.isTrimmed) return [];
  if (kind === 'char' && target.trimsChar) return [spaceAfter(0)];
  // Text that is too long is an error, unless what is cut off is spaces.
  return length === undefined || origin.kind === 'char' ? [] : [spaceAfter(length)];
}

function timeMismatches({ kind, scale = 6 }: Storage): string[] {
  if (kind === 'date') return [TIME_OF_DAY];
  if (kind === 'time') return [DATE, finerSecondsThan(scale)];
  return isTemporal(kind) ? [finerSecondsThan(scale), ...(kind === 'datetime' ? [OFFSET] : [])] : [];
}
