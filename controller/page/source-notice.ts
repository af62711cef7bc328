import type { SourceView } from './api.ts';
import { h, type Child } from './dom.ts';
import { leftOut, notice, revision } from './parts.ts';

/** What is wrong with the manifests. Every view begins with it, as a mesh looks well while an edit is being ignored. */
export function sourceNotice(source: SourceView | undefined): Child {
  if (!source) return undefined;
  const { state, problems, enforcedRevision } = source;
  const lines = [...problems.items.map((text) => h('code', {}, text)), leftOut(problems)];
  const held = enforcedRevision ? ['. The last good revision, ', revision(enforcedRevision), ', stays enforced.'] : '.';
  if (state === 'unreadable') return notice('bad', ['The source cannot be read', held], ...lines);
  if (state === 'invalid')
    return notice('bad', ['Revision ', revision(source.revision), ' is invalid', held], ...lines);
  return problems.total > 0 && notice('warn', 'Mistakes in the manifests block some resources', ...lines);
}
