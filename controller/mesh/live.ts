import { messageOf } from '../support/redact.ts';
import { readBehindBeacons, type BeaconInterest, type BeaconShortcuts, type Found } from './behind-beacons.ts';
import type { MeshClient } from './client.ts';
import type { Beacon } from './hub.ts';
import { readLedger, type Ledger } from './ledger.ts';
import { resourceMark, type ResourceId } from './names.ts';
import { graph, listTaskTypes } from './objects/graph.ts';
import type { Live, Reader } from './objects/object.ts';
import { readSavedMappings, savedMapping } from './objects/saved-mapping.ts';
import { readSchedules, schedule } from './objects/schedule.ts';
import { readAllGraphs, readGraphsOf } from './stored-graphs.ts';

/** The part of a mesh that a Project is concerned with. */
export interface Interest extends BeaconInterest, Shortcuts {
  project: string;
  resources: readonly ResourceId[];
}

/** Ways to read less than all of it. */
export interface Shortcuts extends BeaconShortcuts {
  /** With it, no beacon is asked, and what lies behind them is taken from there. */
  earlier?: LiveMesh;
}

export interface LiveMesh {
  objects: ReadonlyMap<string, Live>;
  /** Why something could not be read: by the id of a connection, or the name of an object type. */
  unread: ReadonlyMap<string, string>;
  ledger: Ledger;
  beacons: readonly Beacon[];
  taskTypes: ReadonlySet<string>;
}

const READ_WITHOUT_BEACONS: readonly string[] = [graph.name, schedule.name, savedMapping.name];

/** Rejects when the hub cannot be read. Anything else that cannot be is named in `unread`. */
export async function readLive(mesh: MeshClient, interest: Interest): Promise<LiveMesh> {
  const { hub } = mesh;
  const { project, only, earlier } = interest;
  // On its own, so that a hub that is down or wants a sign-in gets one request and not five.
  const beacons = await hub.beacons();
  // The beacons can be asked once the ledger is known, and a first look at all graphs takes far longer.
  const earlyLedger = interest.readsOnce ? readLedger(hub, project) : undefined;
  const fromHub = Promise.all([
    only ? readGraphsOf(hub, project, only) : readAllGraphs(hub, project),
    readSchedules(hub, project),
    listTaskTypes(hub),
  ]);
  const reader = fromHub.then(([{ graphs, compiledByMapper }, schedules]): Reader => {
    const owners = [...graphs, ...schedules].flatMap(({ owner }) => owner?.resource ?? []);
    const known = [...(only ?? interest.resources), ...owners];
    return { project, compiledByMapper, resources: new Map(known.map((id) => [resourceMark(id), id])) };
  });

  async function fromBeacons(): Promise<Found> {
    if (!earlier) {
      const ledger = await (earlyLedger ?? fromHub.then(([stored]) => stored.ledger));
      return readBehindBeacons(hub, interest, { beacons, ledger, reader });
    }
    const objects = [...earlier.objects.values()].filter(({ type }) => !READ_WITHOUT_BEACONS.includes(type.name));
    return { objects, unread: [] };
  }

  const [[{ graphs, ledger }, schedules, taskTypes], ...found] = await Promise.all([
    fromHub,
    fromBeacons(),
    reader.then((known) => (mesh.mapper && !interest.hubOnly ? fromMapper(mesh, known) : { objects: [], unread: [] })),
  ]);
  const all = [...graphs, ...schedules, ...found.flatMap(({ objects }) => objects)];
  const objects = new Map(all.map((object) => [object.id, object]));
  return { objects, unread: new Map(found.flatMap(({ unread }) => unread)), ledger, beacons, taskTypes };
}

async function fromMapper(mesh: MeshClient, reader: Reader): Promise<Found> {
  try {
    return { objects: await readSavedMappings(mesh, reader), unread: [] };
  } catch (error) {
    return { objects: [], unread: [[savedMapping.name, messageOf(error)]] };
  }
}
