/**
 * Any message of a run, a database or a parser may quote a row. So a reason that leaves the controller is never made
 * from the message, however it is cut: it is put together here, from counts and fixed phrases. A message can at most
 * choose among the phrases.
 */
import type { Outcome, RowCounts } from '../graphs/outcome.ts';
import { REASONS } from '../graphs/reasons.ts';
import type { ResourceState, State } from '../reconcile/states.ts';

const WHERE_TO_LOOK = "See the controller's page or log";

const COUNTS = [
  'read',
  'written',
  'inserted',
  'updated',
  'deleted',
  'duplicate',
  'rejected',
] as const satisfies (keyof RowCounts)[];

/** The first that fits is told. */
const CAUSES: [sign: RegExp, phrase: string][] = [
  [/, the canary \S+ ended/, 'a canary failed'],
  [/, the canary \S+ was not run/, 'a canary is suspended or paused'],
  [/It is stopped, as its step/, 'it is stopped, as a step is suspended or removed'],
  [/It is stopped, as it deletes the rows/, 'it is stopped, as it deletes the rows of another writer'],
  [/To share a table/, "it and another writer of its target would delete each other's rows"],
  [/the canaries have not ended/, 'the canaries did not end in time'],
  [/^needs \S+, which is blocked/, 'it needs a resource that is blocked'],
  [/worker "[^"]*" is not connected/, 'a worker is not connected to the hub'],
  [/beacon "[^"]*" is not connected/, 'a beacon is not connected to the hub'],
  [/whose values would go stale/, 'the source has lost a column, which the target still has'],
  [/Neither holds all values of the other/, "a column's type has changed at the source"],
  [/there is no table/, 'a table does not exist'],
  [/no column/, 'a column does not exist'],
  [/meshops\.dev\/adopt/, "an object of the same name exists, and is not the Project's"],
  [/meshops\.dev\/config-applied/, "a connection's config has to be changed on its beacon"],
  [/secret \S+ is not set/, 'a secret is not set'],
  [/another writer keeps/, 'another writer keeps changing it'],
  [/needs sign-in|refused the sign-in|wants credentials/, 'credentials are missing, or were refused'],
  [/NODE_EXTRA_CA_CERTS/, 'a certificate is not trusted'],
  [/no answer from/, 'a server does not answer'],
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

export function publicRunReason({ status, step, rows, reason = '' }: Outcome): string {
  const counts = COUNTS.flatMap((name) => {
    const amount = rows[(step ?? 1) - 1]?.[name];
    return amount ? `${amount.toLocaleString('en')} ${name}` : [];
  });
  const where = step === undefined ? '' : ` in step ${step}`;
  const tally = counts.length ? ` (rows: ${counts.join(', ')})` : '';
  const check = Object.values(REASONS).find((phrase) => reason.includes(phrase));
  return `it ended ${status}${where}${tally}${check ? `: ${check}` : ''}. ${WHERE_TO_LOOK}`;
}
