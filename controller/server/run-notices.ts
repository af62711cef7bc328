import { isStale, whyStale } from '../daemon/freshness.ts';
import type { MeshStatus, ResourceStatus } from '../daemon/status.ts';
import { needsAttention } from '../reconcile/states.ts';
import { count } from '../support/collections.ts';
import { failuresIn, runsLink, type Failure } from './failures.ts';
import type { State } from './notice.ts';

/** Whether last runs have failed, and whether data is stale. Neither is said of a mesh that cannot be read. */
export function runStates(status: MeshStatus, pageUrl: string | undefined): State[] {
  return status.error || status.runsUnknown ? [] : [failureState(status, pageUrl), freshnessState(status, pageUrl)];
}

function failureState({ mesh, revision, resources }: MeshStatus, pageUrl: string | undefined): State {
  const failures = failuresIn(resources);
  const linkOf = ({ of, step, run }: Failure): string | undefined => runsLink(pageUrl, mesh, step ?? of, run);
  const healthy = !failures.length;
  const names = [...new Set(failures.map(({ resource }) => resource))];
  return {
    subject: 'runs',
    mesh,
    revision,
    state: healthy ? 'passing' : 'failing',
    healthy,
    summary: healthy ? `no last run on ${mesh} has failed` : `the last run of ${naming(names)} on ${mesh} failed`,
    details: failures.map((failure) => {
      const { resource, step, of, reason, position } = failure;
      const who = of === resource ? of : `${of}, a step of ${resource}`;
      const where = position ? ` (${position})` : '';
      return `${who}: ${reason.replace(/\.$/, '')}${where}. ${advice(mesh, step ?? of, linkOf(failure))}`;
    }),
    resources: failures.map((failure) => {
      const { resource, step, table, cause, position, run } = failure;
      return { resource, step, table, cause, position, run, link: linkOf(failure) };
    }),
    link: failures[0] && linkOf(failures[0]),
    identity: failures.map(({ resource, step }) => [resource, step].join()).sort(),
  };
}

function freshnessState({ mesh, revision, resources }: MeshStatus, pageUrl: string | undefined): State {
  const stale = resources.filter(isStale);
  const linkOf = ({ resource }: ResourceStatus): string | undefined => runsLink(pageUrl, mesh, resource);
  const healthy = !stale.length;
  const names = stale.map(({ resource }) => resource);
  const verb = names.length === 1 ? 'is' : 'are';
  return {
    subject: 'freshness',
    mesh,
    revision,
    state: healthy ? 'fresh' : 'stale',
    healthy,
    summary: healthy ? `nothing on ${mesh} is stale` : `${naming(names)} on ${mesh} ${verb} stale`,
    details: stale.map((one) => {
      // Its runs would not show that it is kept from running.
      const obstacle = needsAttention(one) && one.reason && `It is ${one.state}: ${one.reason.replace(/\.$/, '')}`;
      return [`${one.resource}: ${whyStale(one)}`, obstacle, advice(mesh, one.resource, linkOf(one))]
        .filter(Boolean)
        .join('. ');
    }),
    resources: stale.map((one) => ({ resource: one.resource, lastSuccessAt: one.lastSuccessAt, link: linkOf(one) })),
    link: stale[0] && linkOf(stale[0]),
    identity: names.toSorted(),
  };
}

function naming([first, ...others]: readonly string[]): string {
  return others.length ? `${String(first)} and ${count(others.length, 'other resource')}` : String(first);
}

function advice(mesh: string, resource: string, link: string | undefined): string {
  return link ? `See ${link}` : `Run meshops history ${resource} --mesh ${mesh}`;
}
