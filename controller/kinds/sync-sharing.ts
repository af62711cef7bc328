import { z } from 'zod';
import { valuesOf, type Condition } from '../mesh/where.ts';
import { readsAsNumber } from '../rows/convert.ts';
import { isMoment } from '../rows/moments.ts';
import { groupBy } from '../support/collections.ts';
import type { Conflict, Resource, Scope } from './kind.ts';
import { isSync, type SyncResource } from './sync-planning.ts';

export const SHARING_ADVICE =
  'To share a table, both must be Mappings with fields, each with a target.where that excludes the rows of the other';

const writer = z.object({ target: z.object({ connection: z.string(), table: z.string() }) });
const writersByScope = new WeakMap<Scope['resources'], Map<string, Resource[]>>();

function targetOf({ spec }: { spec: unknown }): string {
  const { connection = '', table = '' } = writer.safeParse(spec).data?.target ?? {};
  return table && `${connection}.${table}`;
}

function whereOf({ spec: { target } }: SyncResource): readonly Condition[] {
  return ('where' in target ? target.where : undefined) ?? [];
}

/** A mirror deletes the rows that it does not have, so no other writer's rows may be among its own. */
export function sharingDiagnostics(mirror: SyncResource, { resources }: Scope): Conflict[] {
  if (mirror.spec.mode !== 'mirror' || 'file' in mirror.spec.target) return [];
  const writers = writersByScope.get(resources) ?? groupBy(resources.values(), targetOf);
  writersByScope.set(resources, writers);
  const rival = writers
    .get(targetOf(mirror))
    ?.find((other) => other.id !== mirror.id && !(isSync(other) && areDisjoint(whereOf(mirror), whereOf(other))));
  if (!rival) return [];
  const message = `${rival.id} also writes to ${targetOf(mirror)}, and this mirror could delete its rows. ${SHARING_ADVICE}`;
  return [{ path: ['target'], message, claimants: [mirror.id, rival.id], overRows: true }];
}

export function areDisjoint(ours: readonly Condition[], theirs: readonly Condition[]): boolean {
  return ours.some((a) => theirs.some((b) => a.column === b.column && (excludes(a, b) || excludes(b, a))));
}

/** Whether no value meets both, in any database. Some take `EU` and `eu ` for the same, and `1` and `1.0`. */
function excludes(a: Condition, b: Condition): boolean {
  if (a.op === 'is null') return b.op !== 'is null';
  const [ours, theirs] = [valuesOf(a).map(rank), valuesOf(b).map(rank)];
  const [bound = '', other = ''] = [ours[0], theirs[0]];
  if (a.op === '=' || a.op === 'in') {
    if (b.op === '=' || b.op === 'in') return !ours.some((value) => theirs.includes(value));
    if (b.op === '!=' || b.op === 'not in') return valuesOf(a).every((value) => valuesOf(b).includes(value));
    if (b.op.startsWith('<')) return ours.every((value) => isBelow(other, value, b.op === '<'));
    return b.op.startsWith('>') && ours.every((value) => isBelow(value, other, b.op === '>'));
  }
  const touch = a.op === '<' || b.op === '>';
  return a.op.startsWith('<') && b.op.startsWith('>') && isBelow(bound, other, touch);
}

function rank(value: string | number | boolean): string | number {
  if (typeof value !== 'string' || readsAsNumber(value)) return Number(value);
  if (isMoment(value)) return Date.parse(/^[\d-]+[ T][\d:.]+$/.test(value) ? `${value}Z` : value);
  return value.normalize('NFKD').replace(/\p{M}/gu, '').trimEnd().toLowerCase();
}

/** The order of text is the database's to say, so for text only equality counts. */
function isBelow(low: string | number, high: string | number, orEqual: boolean): boolean {
  return low === high ? orEqual : typeof low === 'number' && typeof high === 'number' && low < high;
}
