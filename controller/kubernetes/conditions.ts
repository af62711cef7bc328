import type { ResourceId } from '../mesh/names.ts';
import { needsAttention, STATES } from '../reconcile/states.ts';
import { whyStale } from '../daemon/freshness.ts';
import type { MeshStatus, ResourceStatus } from '../daemon/status.ts';
import { redact } from '../support/redact.ts';
import type { Stored } from './resources.ts';
import type { Condition, MeshResult, Status } from './status-schema.ts';

/** With a result for each of a thousand meshes, a resource still fits in etcd. */
const MAX_MESSAGE_LENGTH = 600;
const WORST_FIRST: readonly string[] = ['unreachable', ...STATES.filter((state) => state !== 'in-sync'), 'pending'];

export type Outcome = Omit<MeshResult, 'name' | 'observedGeneration'>;
export type Verdict = Pick<Condition, 'status' | 'reason' | 'message'>;

/** What one controller knows of a resource's present generation. */
export interface Knowledge {
  /** The meshes that select it. One has no outcome before its first pass, or when another controller serves it. */
  meshes: readonly { name: string; outcome: Outcome | undefined }[];
  /** What keeps it from being applied, whatever the meshes say. */
  obstacle?: Omit<Verdict, 'status'>;
}

/** Gives each resource's outcome in a pass. The Project and the Mesh answer for all, deleted ones included. */
export function outcomesOf({ error, resources }: MeshStatus): (id: ResourceId) => Outcome | undefined {
  const byId = new Map(resources.map((one) => [one.resource, one]));
  if (error !== undefined) return (id) => ({ ...freshnessIn(byId.get(id)), state: 'unreachable', message: error });
  const [worst, ...others] = resources.filter(needsAttention).sort(byState);
  const more = others.length ? ` (and ${others.length} more)` : '';
  const whole = worst
    ? { state: worst.state, message: `${worst.resource}${more}: ${String(worst.reason)}` }
    : { state: 'in-sync' };
  return (id) => (/^(Project|Mesh)\//.test(id) ? whole : outcomeOf(byId.get(id)));
}

function outcomeOf(found: ResourceStatus | undefined): Outcome | undefined {
  if (!found) return undefined;
  const { state, reason, lastRun, nextRun } = found;
  return {
    state,
    message: reason,
    lastRun: lastRun?.status,
    lastRunTime: lastRun?.startedAt,
    lastRunMessage: lastRun?.reason && printable(lastRun.reason),
    ...freshnessIn(found),
    nextRunTime: nextRun,
  };
}

function freshnessIn(found: ResourceStatus | undefined): Partial<Outcome> {
  const { lastSuccessAt, freshness } = found ?? {};
  return { lastSuccessTime: lastSuccessAt, freshness: freshness?.state, freshnessLimit: freshness?.limit };
}

/** Pure. Keeps the stored results that it knows nothing of, so controllers that split a fleet share one status. */
export function nextStatus({ metadata, status }: Stored, knowledge: Knowledge, now: Date): Status {
  const observedGeneration = metadata.generation;
  const kept = new Map(
    status.meshes?.filter((one) => one.observedGeneration === observedGeneration).map((one) => [one.name, one]),
  );
  const meshes = knowledge.meshes.map(({ name, outcome }): MeshResult => {
    const found = outcome ?? kept.get(name) ?? { state: 'pending' };
    return { ...found, name, observedGeneration, message: found.message && printable(found.message) };
  });
  const verdict: Verdict = knowledge.obstacle ? { status: 'False', ...knowledge.obstacle } : verdictOn(meshes);
  function condition(type: string, { message, ...found }: Verdict): Condition {
    const before = conditionOf(status, type);
    const lastTransitionTime = before?.status === found.status ? before.lastTransitionTime : time;
    return { type, ...found, message: printable(message), observedGeneration, lastTransitionTime };
  }
  const time = now.toISOString().replace(/\.\d+/, '');
  const fresh = freshnessOn(meshes);
  return {
    observedGeneration,
    conditions: [condition('Ready', verdict), ...(fresh ? [condition('Fresh', fresh)] : [])],
    synced: `${meshes.filter(({ state }) => state === 'in-sync').length}/${meshes.length}`,
    meshes,
  };
}

export function readyOf(status: Status): Condition | undefined {
  return conditionOf(status, 'Ready');
}

export function conditionOf({ conditions }: Status, wanted: string): Condition | undefined {
  return conditions?.find(({ type }) => type === wanted);
}

/** Fit for a status or an Event, which anyone who may read the namespace can see. */
export function printable(message: string): string {
  const text = redact(message);
  // The server would store half of a surrogate pair as something else, and the status would never settle.
  return text.length > MAX_MESSAGE_LENGTH ? `${text.slice(0, MAX_MESSAGE_LENGTH - 1).replace(/\p{Cs}$/u, '')}…` : text;
}

function verdictOn(meshes: readonly MeshResult[]): Verdict {
  if (!meshes.length) return { status: 'False', reason: 'NoMesh', message: 'no usable Mesh is selected' };
  const [worst, ...others] = meshes.filter(({ state }) => state !== 'in-sync').sort(byState);
  if (!worst) return { status: 'True', reason: 'InSync', message: 'in sync on every selected mesh' };
  const { name, state, message = state } = worst;
  return {
    status: state === 'pending' || state === 'paused' ? 'Unknown' : 'False',
    reason: state.replace(/(?:^|-)(\w)/g, (_match, letter: string) => letter.toUpperCase()),
    message: `${onMeshes(name, others)}: ${message}`,
  };
}

/** Undefined for a resource of which no runs are expected. */
function freshnessOn(meshes: readonly MeshResult[]): Verdict | undefined {
  if (!meshes.some(({ freshness }) => freshness)) return undefined;
  const [stale, ...others] = meshes.filter(({ freshness }) => freshness === 'stale');
  if (stale) {
    const why = whyStale({ lastSuccessAt: stale.lastSuccessTime, freshness: { limit: String(stale.freshnessLimit) } });
    return { status: 'False', reason: 'Stale', message: `${onMeshes(stale.name, others)}: ${why}` };
  }
  const unknown = meshes.find(
    ({ freshness, state }) => freshness === 'unknown' || (!freshness && ['unreachable', 'pending'].includes(state)),
  );
  if (unknown) return { status: 'Unknown', reason: 'Unknown', message: `on ${unknown.name}: its runs are not known` };
  return { status: 'True', reason: 'Fresh', message: 'within its limit on every selected mesh' };
}

function onMeshes(first: string, others: readonly unknown[]): string {
  return `on ${first}${others.length ? ` (and ${others.length} more)` : ''}`;
}

function byState(a: { state: string }, b: { state: string }): number {
  return WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state);
}
