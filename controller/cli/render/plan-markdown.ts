import { stripVTControlCharacters } from 'node:util';
import type { Review } from '../../review/comparison.ts';
import { count, groupBy } from '../../support/collections.ts';
import type { PlanDocument } from '../../review/mesh-plans.ts';
import { paint } from '../terminal.ts';
import { renderResources, tally } from './plan.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARACTERS = 65_000;
const MOST_LISTED = 30;
const MOST_UNFOLDED = 5;

/** GitHub-flavoured. All that comes from a manifest or a mesh is inside code, where it is neither markup nor a mention. */
export function renderMarkdown({ project = '', base, meshes }: PlanDocument, details = false): string {
  const alike = groupBy(meshes, (review) => JSON.stringify([warnings(review), changes(review, details)]));
  const groups = [...alike.values()].map((reviews) => ({
    review: reviews[0],
    title: `${reviews.length > 1 ? `${reviews.length} meshes:` : 'Mesh'} ${list(reviews.map(({ mesh }) => mesh))}`,
  }));
  const blocks = [
    `## Plan for ${code(project)}`,
    ...(base ? [describeBase(base, code)] : []),
    // These come first, so that what is cut from a long plan is detail.
    ...groups.map(({ review, title }) => `**${title}**: ${outcome(review)}`),
    ...groups.flatMap(({ review, title }) => {
      const body = [...warnings(review), ...changes(review, details)];
      return body.length && groups.length > 1 ? [`### ${title}`, ...body] : body;
    }),
  ];
  let room = MOST_CHARACTERS;
  const kept = blocks.filter((block) => {
    const fits = block.length + 2 <= room;
    if (fits) room -= block.length + 2;
    return fits;
  });
  const cut = blocks.length - kept.length;
  const note = `_${count(cut, 'more section')} did not fit in a comment. \`meshops plan\` shows all._`;
  return [...kept, ...(cut ? [note] : [])].join('\n\n');
}

export function describeBase(base: NonNullable<PlanDocument['base']>, quote: (text: string) => string): string {
  const commit = base.revision.slice(0, 12);
  return base.rejected
    ? `Compared with ${commit}, the last valid commit before ${quote(base.ref)}. No mesh was read.`
    : `Compared with ${quote(base.ref)} (${commit}). No mesh was read.`;
}

function outcome(review: Review): string {
  return review.error ? 'could not be read.' : `${stripVTControlCharacters(tally(review)) || 'no changes'}.`;
}

function warnings({ error, blocked, manual = [] }: Review): string[] {
  const explained = (label: string, all: Review['blocked']): string[] =>
    [...groupBy(all, ({ reason }) => reason)].map(
      ([reason, some]) => `**${label}:** ${list(some.map(({ resource }) => resource))}\n\n${fenced('text', reason)}`,
    );
  return [
    ...(error ? [fenced('text', error)] : []),
    ...explained('Blocked', blocked),
    ...explained('Needs a manual step', manual),
  ];
}

function changes(review: Review, details: boolean): string[] {
  const sections = (all: Review['changes']): string[] => {
    const byResource = groupBy(all, ({ resource }) => resource);
    return [...byResource].map(([resource, own]) => {
      const [heading = '', ...lines] = renderResources(own, details).map(stripVTControlCharacters);
      const verb = { '+': 'Create', '-': 'Delete' }[heading.charAt(0)] ?? 'Update';
      // A diff is coloured by the first character of each line.
      const marked = lines.map((line) => line.replace(/^ {4}( *)([-+~]) /, '$2 $1').replace(/^~/, '!'));
      const diff = fenced('diff', marked.join('\n').trimEnd());
      const impact = review.downstream.find((one) => one.resource === resource);
      return [
        `#### ${verb} ${code(resource)}`,
        ...(impact ? [`Downstream of ${list(impact.tables)}: ${list(impact.readers)}`] : []),
        byResource.size > MOST_UNFOLDED
          ? `<details><summary>${count(own.length, 'change')}</summary>\n\n${diff}\n\n</details>`
          : diff,
      ].join('\n\n');
    });
  };
  return [
    ...sections(review.changes),
    ...[...groupBy(review.withheld, ({ reason }) => reason)].flatMap(([reason, held]) => [
      `**Not applied:** ${code(reason)}`,
      ...sections(held).map((section) => section.replace(/$/m, ' (not applied)')),
    ]),
  ];
}

function list(names: readonly string[]): string {
  const more = names.length - MOST_LISTED;
  return names.slice(0, MOST_LISTED).map(code).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function code(text: string): string {
  const line = paint(undefined, text).replaceAll('\n', ' ');
  const ticks = backticksAround(line, 1);
  const pad = line.includes('`') ? ' ' : '';
  return ticks + pad + line + pad + ticks;
}

function fenced(language: string, text: string): string {
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${paint(undefined, text)}\n${fence}`;
}

/** More than any run of them in the text. */
function backticksAround(text: string, least: number): string {
  return '`'.repeat([...text.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length + 1), least));
}
