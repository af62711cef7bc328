import { z } from 'zod';
import { isoNow, uniqueMs } from '../clock.ts';
import { positive, Row, Text } from '../values.ts';

const ActionSchema = z.object({
  Capability: z.string(),
  Action: z.string(),
  SettingsSchema: z.array(z.looseObject({ Name: z.string(), DataType: Text })).default([]),
});
export type ActionSchema = z.infer<typeof ActionSchema>;

export const Registration = z.object({
  Name: z.string(),
  Capabilities: z.array(z.string()),
  ActionSchemas: z.array(ActionSchema).default([]),
  MaxConcurrent: positive(1),
  Tags: Row.default({}),
});
export type Registration = z.infer<typeof Registration>;

export interface Work {
  Capability: string;
  Action: string;
  Settings: Row;
  AffinityKey: string;
  TimeoutMs?: number;
  OperationHash?: string;
}
export type WorkItem = Work & { WorkItemHash: string };
export type Outcome = { Outputs: Row; Log: unknown[] } | { Error: string };
export type Finished = Outcome & { BeaconID: string };

export interface WorkQueue {
  /** Every action ever registered, by its task type. The first definition stays. */
  catalogue: Map<string, ActionSchema>;
  beacons(): Row[];
  /** Returns the beacon's id. A name that is in use is taken over. */
  join(registration: Registration, deliver: (item: WorkItem) => void): string;
  /** The beacon's unfinished work is offered again. */
  leave(id: string): void;
  /** `done` stays pending for as long as no beacon can take the work. */
  submit(work: Work, origin?: string, onProgress?: (progress: Row) => void): { hash: string; done: Promise<Finished> };
  progress(hash: string, progress: Row): void;
  finish(hash: string, outcome: Outcome): void;
  /** Forgets the work. A beacon that has it already still carries it out. */
  abandon(hash: string): void;
  events(hash: string): Row[];
}

interface Beacon extends Registration {
  BeaconID: string;
  RegisteredAt: string;
  deliver(item: WorkItem): void;
}

interface Entry {
  item: WorkItem;
  holder?: Beacon;
  events: Row[];
  onProgress?: (progress: Row) => void;
  resolve(finished: Finished): void;
}

const HISTORY = 20_000;

/** The hub keeps no events for these. */
const UNRECORDED = new Set(['MeadowProxy', 'DataBeaconSchema', 'DataBeaconManagement']);

export function createWorkQueue(): WorkQueue {
  const catalogue = new Map<string, ActionSchema>();
  const open = new Map<string, Entry>();
  const history = new Map<string, Row[]>();
  let beacons: Beacon[] = [];
  let counter = 0;

  const named = (name: string): Beacon | undefined => beacons.find((beacon) => beacon.Name === name);
  const heldBy = (beacon: Beacon): Entry[] => [...open.values()].filter((entry) => entry.holder === beacon);

  // The fault that matters most: when the named beacon is absent, any capable one gets the work.
  const route = ({ AffinityKey, Capability }: WorkItem): Beacon | undefined =>
    named(AffinityKey) ??
    beacons.find((beacon) => beacon.Capabilities.includes(Capability) && heldBy(beacon).length < beacon.MaxConcurrent);

  function record({ item, holder, events }: Entry, EventType: string, ToStatus: string): void {
    const FromStatus = events.at(-1)?.ToStatus ?? '';
    events.push({ WorkItemHash: item.WorkItemHash, EventType, FromStatus, ToStatus, BeaconID: holder?.BeaconID ?? '' });
  }

  function offer(): void {
    for (const entry of open.values()) {
      if (entry.holder) continue;
      entry.holder = route(entry.item);
      if (entry.holder && entry.events.at(-1)?.ToStatus === 'Pending') record(entry, 'dispatched', 'Dispatched');
      entry.holder?.deliver(entry.item);
    }
  }

  function remove(beacon: Beacon | undefined): void {
    if (beacon) for (const entry of heldBy(beacon)) entry.holder = undefined;
    beacons = beacons.filter((other) => other !== beacon);
  }

  return {
    catalogue,
    beacons: () =>
      beacons.map((beacon) => {
        const { BeaconID, Name, Capabilities, MaxConcurrent, Tags, RegisteredAt } = beacon;
        const CurrentWorkItems = heldBy(beacon).map((entry) => entry.item.WorkItemHash);
        const live = { Status: 'Online', LastHeartbeat: isoNow(), CurrentWorkItems };
        return { BeaconID, Name, Capabilities, MaxConcurrent, Tags, RegisteredAt, ...live };
      }),
    join(registration, deliver) {
      const BeaconID = `bcn-${registration.Name}-${uniqueMs()}`;
      remove(named(registration.Name));
      beacons.push({ ...registration, BeaconID, RegisteredAt: isoNow(), deliver });
      for (const schema of registration.ActionSchemas) {
        const type = `beacon-${schema.Capability}-${schema.Action}`.toLowerCase().replace(/[^a-z0-9]/g, '-');
        if (!catalogue.has(type)) catalogue.set(type, schema);
      }
      // Later, so that the beacon learns its id before it gets work.
      queueMicrotask(offer);
      return BeaconID;
    },
    leave(id) {
      remove(beacons.find((beacon) => beacon.BeaconID === id));
      queueMicrotask(offer);
    },
    submit(work, origin = 'unknown-unknown', onProgress) {
      const hash = `wi-${origin}-${Date.now()}-${++counter}`;
      const done = new Promise<Finished>((resolve) => {
        const entry = { item: { ...work, WorkItemHash: hash }, events: [], onProgress, resolve };
        open.set(hash, entry);
        if (!UNRECORDED.has(work.Capability)) history.set(hash, entry.events);
        record(entry, 'enqueued', named(work.AffinityKey) ? 'Assigned' : 'Pending');
      });
      const [oldest] = history.keys();
      if (oldest && history.size > HISTORY) history.delete(oldest);
      offer();
      return { hash, done };
    },
    progress: (hash, progress) => open.get(hash)?.onProgress?.(progress),
    finish(hash, outcome) {
      const entry = open.get(hash);
      if (!entry) return;
      open.delete(hash);
      if ('Error' in outcome) record(entry, 'failed', 'Error');
      else record(entry, 'completed', 'Complete');
      entry.resolve({ ...outcome, BeaconID: entry.holder?.BeaconID ?? '' });
      offer();
    },
    abandon(hash) {
      open.delete(hash);
      offer();
    },
    events: (hash) => history.get(hash) ?? [],
  };
}
