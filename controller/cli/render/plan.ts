import type { Result } from '../../reconcile/apply.ts';
import { viewOfChange, type ChangeView } from '../../reconcile/plan-view.ts';
import type { Review } from '../../review/comparison.ts';
import type { MeshPlan } from '../../review/mesh-plans.ts';
import { count, groupBy } from '../../support/collections.ts';
import { paint } from '../terminal.ts';
import { renderHeading } from './heading.ts';

const MARKS = { create: ['green', '+'], update: ['yellow', '~'], delete: ['red', '-'] } as const;
const MOST_FIELDS = 12;
const LONGEST_VALUE = 100;

/** Meshes whose plans read the same are shown once, together. */
export function renderPlans(views: readonly Review[], details = false): string[] {
  const bodies = groupBy(views, (view) => renderPlan(view, details).join('\n'));
  return [...bodies].flatMap(([body, meshes]) => [renderHeading(meshes), body]);
}

function renderPlan(view: Review, details: boolean): string[] {
  const { changes, withheld, blocked, manual = [], error } = view;
  if (error) return [paint('red', `  ✗ ${error}`), ''];
  const sections = [
    ...renderResources(changes, details),
    ...[...groupBy(withheld, ({ reason }) => reason)].flatMap(([reason, held]) => [
      paint('magenta', `Not applied: ${reason}`),
      ...renderResources(held, details).map((line) => line && `  ${line}`),
    ]),
    ...renderReasons(blocked, (resource) => paint('red', `! ${resource} is blocked`)),
    ...renderReasons(manual, (resource) => paint('yellow', `! ${resource} needs a manual step`)),
  ];
  return [...(sections.length ? ['', ...sections] : []), summary(view), ''];
}

function renderReasons(all: Review['blocked'], heading: (resource: string) => string): string[] {
  return [...groupBy(all, ({ reason }) => reason)].flatMap(([reason, resources]) => [
    ...resources.map(({ resource }) => heading(resource)),
    ...reason.split('\n').map((line) => paint(undefined, `    ${line}`)),
    '',
  ]);
}

function summary(view: Review): string {
  const counts = tally(view);
  if (counts) return `Plan: ${counts}.`;
  return view.manual ? 'No changes.' : 'No changes: the mesh matches the manifests.';
}

/** Empty when there is nothing to count. */
export function tally({ changes, withheld, blocked, manual = [] }: Review): string {
  const parts = [
    ...[...groupBy(changes, ({ action }) => action)].map(([action, { length }]) =>
      paint(MARKS[action][0], `${length} to ${action}`),
    ),
    withheld.length && paint('magenta', `${withheld.length} not applied`),
    blocked.length && paint('red', `${count(blocked.length, 'resource')} blocked`),
    manual.length && paint('yellow', count(manual.length, 'manual step')),
  ];
  return parts.filter(Boolean).join(', ');
}

export function renderResources(changes: readonly ChangeView[], details: boolean): string[] {
  return [...groupBy(changes, ({ resource }) => resource)].flatMap(([resource, own]) => {
    const [colour, mark] = MARKS[own.every(({ action }) => action === own[0].action) ? own[0].action : 'update'];
    // A graph follows from the row beside it, which says the same in the manifest's own words.
    const rowExplains = own.some(
      ({ type, action, cause }) => type.endsWith('Config') && action === 'update' && cause === 'manifest',
    );
    return [
      paint([colour, 'bold'], `${mark} ${resource}`),
      ...own.flatMap((change) => {
        const brief =
          change.action === 'create'
            ? change.type !== 'table' || resource.startsWith('Mesh/')
            : change.type === 'graph' && rowExplains && change.cause === 'manifest';
        return [`    ${renderChange(change)}`, ...(brief && !details ? [] : renderFields(change, details))];
      }),
      '',
    ];
  });
}

function renderChange({ action, type, name, summary, cause, adopts }: ChangeView): string {
  const [colour, mark] = MARKS[action];
  const notes = [cause === 'drift' && 'drift: changed on the mesh', adopts && 'adopted'].filter(Boolean).join(', ');
  return `${paint(colour, `${mark} ${type}`)} ${paint(undefined, name)}${summary ? paint('dim', `  ${summary}`) : ''}${notes && paint('cyan', `  (${notes})`)}`;
}

function renderFields({ differences, type }: ChangeView, details: boolean): string[] {
  const shown = details || type === 'table' ? differences : differences.slice(0, MOST_FIELDS);
  const text = (value: unknown, from = 0): string => {
    const whole = type === 'table' ? String(value) : JSON.stringify(value);
    if (details || whole.length <= LONGEST_VALUE) return whole;
    return `${from ? '…' : ''}${whole.slice(from, from + LONGEST_VALUE)}${from + LONGEST_VALUE < whole.length ? '…' : ''}`;
  };
  const lines = shown.map(({ field, from, to }) => {
    if (from === undefined) return paint('green', `+ ${field}: ${text(to)}`);
    if (to === undefined) return paint('red', `- ${field}: ${text(from)}`);
    // Two long values are cut so that the place where they part shows.
    const before = JSON.stringify(from);
    const after = JSON.stringify(to);
    const start = Math.max(0, Array.from({ length: before.length }).findIndex((_, n) => before[n] !== after[n]) - 20);
    return `${paint('yellow', `~ ${field}:`)} ${paint('red', text(from, start))} → ${paint('green', text(to, start))}`;
  });
  const hidden = differences.length - shown.length;
  return [...lines, ...(hidden ? [paint('dim', `… and ${hidden} more (--details)`)] : [])].map(
    (line) => `        ${line}`,
  );
}

/** One line for a change that has been tried. */
export function renderResult(result: Result): string {
  const view = viewOfChange(result.change);
  const line = `${paint('bold', view.resource)}  ${renderChange(view)}`;
  return result.outcome === 'done' ? line : `${line}  ${paint('red', `${result.outcome}: ${result.reason}`)}`;
}

/** A line for each mesh on which the rollout of the planned revision has halted. */
export function haltedRollouts(plans: readonly MeshPlan[]): string[] {
  return plans.flatMap(({ pass, view }) => {
    const failed = pass?.live.ledger.rollout?.failed;
    if (!failed || failed.revision !== pass.revision) return [];
    return [paint('red', `The rollout of this revision halted on Mesh ${view.mesh}: ${failed.reason}`)];
  });
}
