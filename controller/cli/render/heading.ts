import { paint } from '../terminal.ts';

/** Over what one mesh, or several alike, have to show. */
export function renderHeading(meshes: readonly { mesh: string; url: string }[]): string {
  const [only, ...others] = meshes;
  if (only && !others.length) return `${paint('bold', `Mesh ${only.mesh}`)}  ${paint('dim', only.url)}`;
  return `${paint('bold', `${meshes.length} meshes`)}  ${meshes.map(({ mesh }) => mesh).join(', ')}`;
}
