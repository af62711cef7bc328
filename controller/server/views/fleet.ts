import { LAST_WAVE } from '../../kinds/project.ts';
import type { FleetView } from '../../page/api.ts';
import type { ControllerStatus } from '../../daemon/controller.ts';
import type { StatusCache } from '../status-cache.ts';
import { sourceView } from './source.ts';
import { HEALTHS, summaryOf } from './summary.ts';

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
    source: sourceView(source),
    waves: [...new Set(meshes.flatMap(({ rollout }) => rollout?.wave ?? []))].sort((a, b) => place(a) - place(b)),
    meshes,
  };
}
