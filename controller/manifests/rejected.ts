import { formatDiagnostic, type LocatedDiagnostic } from './located-diagnostic.ts';
import { count } from '../support/collections.ts';

/** The manifests are not valid, so nothing was done with them. */
export class Rejected extends Error {
  constructor(problems: readonly LocatedDiagnostic[]) {
    const lines = problems.map(formatDiagnostic);
    super(
      lines.length === 1 ? lines[0] : [`the manifests have ${count(lines.length, 'problem')}:`, ...lines].join('\n'),
    );
  }
}
