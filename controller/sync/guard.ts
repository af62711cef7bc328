import { describeProblem } from '../connectors/row-problem.ts';
import { asTable, connectionOf } from '../connectors/specs.ts';
import { fullName } from '../sql/describe.ts';
import { count, withCommas } from '../support/collections.ts';
import type { Changeset } from './compare.ts';
import type { Sides } from './describe.ts';
import type { SyncRun } from './run.ts';

const USUAL_MAX_REJECT_PERCENT = 50;

export function requireNoRejects({ report, spec }: SyncRun): void {
  const first = report.problems.find(({ kind }) => kind === 'rejected');
  if (first && !spec.continueOnError)
    throw new Error(
      `${count(report.rejected, 'row')} could not be converted, so nothing was written. ${describeProblem(first)}`,
    );
}

/** Throws unless the writes may begin. */
export function guardBeforeWriting(run: SyncRun, changeset: Changeset): void {
  requireNoRejects(run);
  const why = whyTooManyRejected(run, changeset);
  if (why) throw new Error(`${why}. Nothing was written`);
  const held = whyHeld(run, changeset);
  if (held) throw new Error(`${count(changeset.surplus, 'delete')} held, so nothing was written: ${held}`);
}

/** Throws if the run went past its faults, and still must not count as a success. */
export function guardAfterWriting(run: SyncRun, changeset: Changeset): void {
  const why = whyTooManyRejected(run, changeset) ?? whyDuplicateKeys(changeset);
  if (why) throw new Error(why);
}

function whyTooManyRejected({ report, spec }: SyncRun, { sourceRows }: Changeset): string | undefined {
  const most = spec.maxRejectPercent ?? USUAL_MAX_REJECT_PERCENT;
  // Transformers can make several rows of one.
  const rows = Math.max(report.read - report.filtered, sourceRows, report.rejected);
  if (100 * report.rejected <= most * rows) return undefined;
  return `${withCommas(report.rejected)} of ${count(rows, 'row')} were rejected, and maxRejectPercent is ${most}`;
}

function whyDuplicateKeys({ duplicateKeys }: Changeset): string | undefined {
  const [first] = duplicateKeys;
  const advice = 'Delete the extra rows, or narrow the key or target.where';
  return (
    first &&
    `the target has ${count(duplicateKeys.length, 'key')} more than once, such as ${String(first.key)}. ${advice}`
  );
}

function whyHeld(
  { spec, options }: SyncRun,
  { surplus, sourceRows, targetRows, unknownKeys }: Changeset,
): string | undefined {
  const share = (100 * surplus) / targetRows;
  const approve = 'If that is right, run it once with --approve-deletes';
  if (!surplus) return undefined;
  if (unknownKeys) return 'a rejected row has no usable key, and could be one of them';
  if (options.approveDeletes) return undefined;
  if (!sourceRows) return `the source is empty. ${approve}`;
  if (share <= spec.maxDeletePercent) return undefined;
  return `that is ${Math.ceil(share)}% of the target, and maxDeletePercent is ${spec.maxDeletePercent}. ${approve}`;
}

/** Two Connections can be one database, as when one was copied and not fully edited. */
export function guardSources(tables: readonly { run: SyncRun; sides: Sides }[]): void {
  const sources = new Set(tables.map(({ sides }) => sides.source.identity));
  for (const { run, sides } of tables) {
    const identity = sides.described.hasTypes ? sides.described.identity : undefined;
    const target = asTable(run.spec.target);
    const source = connectionOf(run.spec.source);
    if (!target || identity === undefined || source === target.connection || !sources.has(identity)) continue;
    throw new Error(
      `${String(source)} and ${target.connection} are one database, so the run would write to its own source, ${fullName(target)}. Check their config`,
    );
  }
}
