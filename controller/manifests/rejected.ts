import { count } from '../support/collections.ts';
import type { Loaded, Project } from './load.ts';
import { formatDiagnostic, type LocatedDiagnostic } from './located-diagnostic.ts';

/** The manifests are not valid, so nothing was done with them. */
export class Rejected extends Error {
  constructor(problems: readonly LocatedDiagnostic[]) {
    const lines = problems.map(formatDiagnostic);
    super(
      lines.length === 1 ? lines[0] : [`the manifests have ${count(lines.length, 'problem')}:`, ...lines].join('\n'),
    );
  }
}

export function accepted({ project, problems }: Loaded): Project {
  if (!project) throw new Rejected(problems);
  return project;
}

/** Whether the revision was rejected for a `--var` that it has no use for. */
export function lacksVariable({ problems }: Loaded, name: string): boolean {
  return problems.some(({ message }) => message.startsWith(`--var ${name}:`));
}
