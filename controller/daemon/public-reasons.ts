/**
 * Any message of a run, a database or a parser may quote a row. So a reason that leaves the controller is never made
 * from the message, however it is cut: it is put together here, from counts and fixed phrases. A message can at most
 * choose among the phrases.
 */
import { REASONS } from '../graphs/reasons.ts';
import type { ResourceState, State } from '../reconcile/states.ts';
import { describeCounts, type Counts, type RecordedRun } from './history/recorded-run.ts';

const WHERE_TO_LOOK = "See the controller's page or log";
const WITHHELD = 'its message may quote a row, and is not sent';

/** The first that fits is told. */
const CAUSES: [sign: RegExp, phrase: string][] = [
  [/, the canary \S+ ended/, 'a canary failed'],
  [/, the canary \S+ was not run/, 'a canary is suspended or paused'],
  [/It is stopped, as its step/, 'it is stopped, as a step is suspended or removed'],
  [/It is stopped, as it deletes the rows/, 'it is stopped, as it deletes the rows of another writer'],
  [/To share a table/, "it and another writer of its target would delete each other's rows"],
  [/the canaries have not ended/, 'the canaries did not end in time'],
  [/^needs \S+, which is blocked/, 'it needs a resource that is blocked'],
  [/worker "[^"]*"(, which)? is not connected/, 'a worker is not connected to the hub'],
  [/beacon "[^"]*" is not connected/, 'a beacon is not connected to the hub'],
  [/whose values would go stale/, 'the source has lost a column, which the target still has'],
  [/Neither holds all values of the other/, "a column's type has changed at the source"],
  [/there is no table/, 'a table does not exist'],
  [/source: there is no column/, 'the source lacks a column'],
  [/no column/, 'a column does not exist'],
  [/meshops\.dev\/adopt/, "an object of the same name exists, and is not the Project's"],
  [/meshops\.dev\/config-applied/, "a connection's config has to be changed on its beacon"],
  [/secret \S+ is not set/, 'a secret is not set'],
  [/another writer keeps/, 'another writer keeps changing it'],
  [/needs sign-in|refused the sign-in|wants credentials/, 'credentials are missing, or were refused'],
  [/NODE_EXTRA_CA_CERTS/, 'a certificate is not trusted'],
  [/no answer from/, 'a server does not answer'],
];

/** As `CAUSES`, for the reason of a run. */
const RUN_CAUSES: [sign: RegExp, phrase: string][] = [
  [/has lost the record of this run/, 'the hub has lost the reason in a restart'],
  [/could not be converted/, "a value could not be converted to its field's type"],
  [/deadlock|could not serialize/i, 'it met a deadlock'],
  [/lock wait timeout|lock timeout|database is locked/i, 'it waited too long for a lock'],
  [/permission denied|command denied|readonly database|read-only transaction/i, 'the database denied it permission'],
  [/password authentication failed|access denied for user/i, "the database refused the Connection's credentials"],
  [/no space left|disk (is )?full|table .* is full/i, 'a disk is full'],
  [/ECONNREFUSED|ENOTFOUND|EHOSTUNREACH|ETIMEDOUT/, 'a server could not be reached'],
  [/ECONNRESET|connection terminated|terminating connection|connection lost|server has gone/i, 'a connection was lost'],
  [/not-null constraint|NOT NULL constraint|cannot be null/i, 'a row has a null where the target allows none'],
  [/unique constraint|duplicate entry|duplicate key/i, 'a row breaks a unique index of the target'],
  [/foreign key constraint/i, 'a row breaks a foreign key of the target'],
  [/check constraint|CONSTRAINT \S+ failed/i, 'a row breaks a check constraint of the target'],
  [/no such table|relation \S+ does not exist|table \S+ doesn't exist/i, 'a table does not exist'],
  [/no such column|unknown column|column \S+ does not exist/i, 'a column does not exist'],
  [/ENOENT|there is no file|no file matches/, 'a file does not exist'],
  [/held, so nothing was written: the source is empty/, 'the source is empty, so its deletes were held'],
  [/held, so nothing was written/, 'it would delete too many rows, so its deletes were held'],
  [/and maxRejectPercent is/, 'more rows were rejected than maxRejectPercent allows'],
  [/the target has \S+ keys? more than once/, 'the target holds a key more than once'],
  [/failed in the run before this one/, 'a step failed in the run before this one'],
  [/No Beacon workers/i, 'no beacon is connected to the hub'],
  [/a beacon was silent/, 'a beacon was silent for two minutes'],
  [/timed out|timeout/i, 'it timed out'],
  ...CAUSES,
  [/worker "[^"]*" refused the run/, 'a worker refused the run'],
];

const STATE_PHRASES: Partial<Record<State, string>> = {
  failed: 'a change could not be made',
  blocked: 'it cannot be applied',
  held: 'its removal is held',
  'out-of-sync': 'a change has not been applied yet',
  drifted: 'it was changed on the mesh',
  orphaned: 'it is kept, though it has left the manifests',
};

/** The phrase for a message whose cause is a common one, and otherwise `fallback`. */
export function publicReason(message: string, fallback: string): string {
  const [, phrase = fallback] = CAUSES.find(([sign]) => sign.test(message)) ?? [];
  return `${phrase}. ${WHERE_TO_LOOK}`;
}

export function publicStateReason({ state, reason }: ResourceState): string | undefined {
  if (reason === undefined) return undefined;
  // A digest of resources' names, which someone who has only kubectl needs in order to go ahead.
  const token = state === 'held' ? /\bprune-[0-9a-f]{12}\b/.exec(reason)?.[0] : undefined;
  if (token) return `its removal is held. To go ahead, add ${token} to the Project's spec.prune.approved`;
  return publicReason(reason, STATE_PHRASES[state] ?? `it is ${state}`);
}

/** The phrase for the reason of a run. */
export function publicCause(reason = '', counts: Counts = {}): string {
  return (
    Object.values(REASONS).find((phrase) => reason.includes(phrase)) ??
    RUN_CAUSES.find(([sign]) => sign.test(reason))?.[1] ??
    (counts.rejected ? 'rows were rejected' : WITHHELD)
  );
}

/** A table's name is from the manifests or a catalog, and never from a row. */
export function publicRunReason({ status, failedStep, table, counts = {}, cause = WITHHELD }: RecordedRun): string {
  const rows = describeCounts(counts);
  const parts = [failedStep && `in step ${failedStep}`, table && `at table ${table}`, rows && `(rows: ${rows})`];
  return `${['it ended', status, ...parts].filter(Boolean).join(' ')}: ${cause}`;
}
