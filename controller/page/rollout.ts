import type { FleetView, MeshSummary, Phase } from './api.ts';
import { h, type Child, type Markup } from './dom.ts';
import { number } from './format.ts';
import { badge, card, item, revision, TONES } from './parts.ts';
import { linkTo } from './route.ts';

/** A wave is in the first of these that any of its meshes is in. */
const PHASES: readonly Phase[] = ['halted', 'trial', 'waiting', 'passed'];
/** Beyond this many in a wave, a mesh is a square without its name. */
const MOST_NAMED = 12;

export function rolloutCard({ waves, meshes, source }: FleetView): Child {
  const staged = meshes
    .filter(({ rollout }) => rollout)
    .sort((a, b) => a.mesh.localeCompare(b.mesh, 'en', { numeric: true }));
  if (!staged.length) return undefined;
  const members = (wave: string | undefined): MeshSummary[] => staged.filter(({ rollout }) => rollout?.wave === wave);
  return card(
    'Rollout',
    h('span.muted', {}, 'of ', revision(source?.enforcedRevision)),
    h(
      'ol.waves',
      {},
      waves.map((wave) => waveBox(wave, members(wave))),
      // With windows and no waves, only the meshes that wait have a rollout.
      members(undefined).length > 0 && waveBox('Held back', members(undefined)),
    ),
  );
}

function waveBox(name: string, meshes: readonly MeshSummary[]): Markup {
  const inPhase = (phase: Phase): MeshSummary[] => meshes.filter(({ rollout }) => rollout?.phase === phase);
  const phase = PHASES.find((one) => inPhase(one).length) ?? 'passed';
  const reason = inPhase(phase).find(({ rollout }) => rollout?.reason)?.rollout?.reason;
  const isNamed = meshes.length <= MOST_NAMED;
  const tiles = meshes.map(({ mesh, rollout }, index) => {
    const own = rollout?.phase ?? 'waiting';
    const about = { key: mesh, title: `${mesh}: ${own}`, 'aria-label': `${mesh}: ${own}`, 'data-tone': TONES[own] };
    return h('a.tile.mark', { ...about, ...item(linkTo({ mesh }), index === 0) }, isNamed && mesh);
  });
  return h(
    'li',
    { key: name, 'data-tone': TONES[phase] },
    h(
      'header',
      {},
      h('h3', {}, name),
      badge(phase),
      h('span.muted', {}, `${number(inPhase('passed').length)} of ${number(meshes.length)} passed`),
    ),
    h('div.tiles', { 'data-list': '' }, tiles),
    reason && h('p.reason', { title: reason }, reason),
  );
}
