import type { SourceStatus } from '../../daemon/events.ts';
import { formatDiagnostic } from '../../manifests/located-diagnostic.ts';
import type { SourceView } from '../../page/api.ts';
import { some } from './some.ts';

const MOST_PROBLEMS = 20;

export function sourceView(source: SourceStatus | undefined): SourceView | undefined {
  return source && { ...source, problems: some(source.problems, MOST_PROBLEMS, formatDiagnostic) };
}
