import { LAST_WAVE } from '../../kinds/project.ts';
import { formatDiagnostic } from '../../manifests/located-diagnostic.ts';
import type { FleetView } from '../../page/api.ts';
import type { ControllerStatus } from '../../daemon/controller.ts';
import type { StatusCache } from '../status-cache.ts';
import { some } from './some.ts';
import { HEALTHS, summaryOf } from './summary.ts';

const MOST_PROBLEMS = 20;
const inOrder = new Intl.Collator('en', { numeric: true }).compare;

export function fleetView({ ready, source }: ControllerStatus, statusCache: StatusCache): FleetView {
  const project = statusCache.newest();
  const meshes = [...statusCache.meshes.values()]
    .map(summaryOf)
    .sort((a, b) => HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health) || inOrder(a.mesh, b.mesh));
  const declared = project?.spec.rollout.map(({ name }) => name) ?? [];
  const place = (wave: string): number =>
    declared.includes(wave) ? declared.indexOf(wave) : declared.length + Number(wave === LAST_WAVE.name);
  return {
    project: project?.name,
    ready,
    source: source && { ...source, problems: some(source.problems, MOST_PROBLEMS, formatDiagnostic) },
    waves: [...new Set(meshes.flatMap(({ rollout }) => rollout?.wave ?? []))].sort((a, b) => place(a) - place(b)),
    meshes,
  };
}
