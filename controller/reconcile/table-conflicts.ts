import { placesOverlap } from '../kinds/places.ts';
import { SHARING_ADVICE } from '../kinds/sync-sharing.ts';
import type { LiveMesh } from '../mesh/live.ts';
import type { ResourceId, Stamp } from '../mesh/names.ts';
import { graph, graphIn } from '../mesh/objects/graph.ts';
import { isType } from '../mesh/objects/object.ts';
import { areDisjoint } from '../sql/where-matching.ts';
import { groupBy } from '../support/collections.ts';
import { matchesPattern } from '../support/patterns.ts';
import type { Change } from './change.ts';
import type { DesiredMesh } from './compile.ts';
import { hasWrite, writesOf, type TableWrite } from './graph-writes.ts';

export interface TableConflict {
  reason: string;
  /** Whether it is on the mesh already, and deletes the other's rows each time that it runs. */
  isRunning: boolean;
}

interface Party extends TableWrite {
  /** Whose graph it is in. */
  graph: Stamp;
  isNew: boolean;
}

/**
 * The Project's resources that must give way, as two writers of a table would delete each other's rows once `changes`
 * are made. The newcomer gives way, whatever has become of the other's manifest and whichever Project that is in. Where
 * both are new, or neither is, it is the one that deletes.
 */
export function tableConflicts(
  desired: DesiredMesh,
  live: LiveMesh,
  changes: readonly Change[],
  project: string,
): Map<ResourceId, TableConflict> {
  const conflicts = new Map<ResourceId, TableConflict>();
  for (const parties of partiesByTable(partiesAfter(changes, desired, live))) {
    const deleting = parties.filter(({ deletes }) => deletes);
    for (const party of parties.filter((one) => one.graph.project === project)) {
      const rival = (party.deletes ? parties : deleting).find((other) => givesWay(party, other));
      const { resource } = party.graph;
      if (rival && !conflicts.get(resource)?.isRunning)
        conflicts.set(resource, { reason: describe(party, rival), isRunning: !party.isNew });
    }
  }
  return conflicts;
}

/** A Replication is also among the writers of each table that it would match. */
function partiesByTable(all: readonly Party[]): Party[][] {
  const replicating = all.filter(({ except }) => except);
  return [...groupBy(all, ({ table }) => table)].map(([table, parties]) => [
    ...parties.filter(({ except }) => !except),
    ...replicating
      .filter((one) => placesOverlap(one.table, table) && !one.except?.some((left) => matchesPattern(left, table)))
      .map((one) => ({ ...one, table })),
  ]);
}

/** The writes that stay on the mesh, and those that the manifests would add. */
function partiesAfter(changes: readonly Change[], desired: DesiredMesh, live: LiveMesh): Party[] {
  const changing = new Set(changes.map(({ object }) => object.id));
  const partiesIn = (objects: DesiredMesh['objects'] | LiveMesh['objects'], isNew: boolean): Party[] =>
    [...objects.values()].flatMap((object) => {
      if (!isType(object, graph) || !object.spec.stamp) return [];
      const { id, spec } = object;
      const { stamp } = object.spec;
      const writesOnMesh = isNew ? writesOf(graphIn(live.objects, id)) : [];
      const writesWanted = changing.has(id) ? writesOf(graphIn(desired.objects, id)) : [];
      const counts = (write: TableWrite): boolean => {
        if (isNew) return !hasWrite(writesOnMesh, write);
        return !changing.has(id) || hasWrite(writesWanted, write);
      };
      return writesOf(spec)
        .filter(counts)
        .map((write) => ({ ...write, graph: stamp, isNew }));
    });
  return [...partiesIn(live.objects, false), ...partiesIn(desired.objects, true)];
}

function givesWay(party: Party, other: Party): boolean {
  if (party.writer === other.writer && party.project === other.project) return false;
  // A graph's new writes take the place of its old ones.
  if (party.isNew !== other.isNew && party.graph.resource === other.graph.resource && party.project === other.project)
    return false;
  const isBehind = party.isNew === other.isNew ? party.deletes : party.isNew;
  return isBehind && !areDisjoint(party.where, other.where);
}

function describe(party: Party, rival: Party): string {
  const name = [
    rival.writer,
    rival.graph.resource !== rival.writer && `as a step of ${rival.graph.resource}`,
    rival.project !== party.project && `of Project ${rival.project}`,
  ];
  const table = rival.table.split('/').slice(1).join('.');
  const harm = rival.deletes ? `would delete the rows of ${party.writer}` : `${party.writer} would delete its rows`;
  const verb = rival.isNew ? 'also writes' : 'is on the mesh and writes';
  return `${name.filter(Boolean).join(' ')} ${verb} to ${table}, and ${harm}. ${SHARING_ADVICE}`;
}
