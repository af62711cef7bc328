import type { ChosenResource, ResourceRow } from './api.ts';
import { h, type Child } from './dom.ts';
import { clockTime } from './format.ts';
import { badge, fact, moment } from './parts.ts';
import { linkTo, type Route } from './route.ts';
import { linkToRun } from './run-parts.ts';

export const NO_SUCH_RESOURCE = 'The revision that this mesh is held to has no such resource.';

export function badges({ state, freshness }: ResourceRow): Child {
  return [badge(state), freshness?.state === 'stale' && [' ', badge('stale')]];
}

/** Why it is not in sync; or while that cannot be known, how it was last seen. */
export function stateReason({ lastState, reason }: ResourceRow): string | undefined {
  if (!lastState || lastState === 'in-sync') return reason;
  return [`Last seen ${lastState}`, reason].filter(Boolean).join(': ');
}

export function staleReason({ freshness, lastSuccessAt }: ResourceRow): string | undefined {
  if (freshness?.state !== 'stale') return undefined;
  const last = lastSuccessAt ? `The last was at ${clockTime(lastSuccessAt)}` : 'The hub knows of none';
  return `Stale: no successful run within ${freshness.limit}. ${last}`;
}

/** What is known of a resource apart from its state and its runs. */
export function factsOf(row: ResourceRow, { reads, writes, downstreamOf }: ChosenResource, route: Route): Child {
  const { schedule, nextRun, lastSuccessAt, freshness } = row;
  const traced = (id: string): string => linkTo({ mesh: route.mesh, tab: 'lineage', chosen: id });
  const tables = (name: string, ids: readonly string[]): Child =>
    ids.length > 0 &&
    fact(
      name,
      ids.map((id) => h('a.label', { href: traced(id) }, id)),
    );
  return [
    lastSuccessAt && fact('Last success', moment(lastSuccessAt)),
    freshness && fact('Freshness', freshness.limit, freshness.state === 'unknown' && ', not known yet'),
    schedule && fact('Schedule', h('code', {}, schedule), ' ', moment(nextRun)),
    tables('Reads', reads),
    tables('Writes', writes),
    downstreamOf &&
      fact(
        'Upstream',
        h('a.link.mark', { href: linkToRun(route, downstreamOf.resource), 'data-tone': 'warn' }, downstreamOf.resource),
        downstreamOf.trouble === 'stale' ? ' is stale' : ' is failing',
      ),
  ];
}
