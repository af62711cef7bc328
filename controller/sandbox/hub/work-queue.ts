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
  RunHash?: string;
}
export type WorkItem = Work & { WorkItemHash: string };
export type Outcome = { Outputs: Row; Log: unknown[] } | { Error: string };
export type Finished = Outcome & { BeaconID: string };

export interface WorkQueue {
  /** Every action ever registered, by its task type. The first definition stays. */
  catalogue: Map<string, ActionSchema>;
  beacons(): Row[];
  /** Returns the beacon's id. A name that is in use is taken over with its id, and its work is not sent again. */
  join(registration: Registration, deliver: (item: WorkItem) => void): string;
  /** A beacon that never calls this is taken to be alive. */
  heartbeat(id: string): void;
  /** The beacon's unfinished work is offered again. Gives whether there was such a beacon. */
  leave(id: string): boolean;
  unfinished(): Row[];
  /** `done` stays pending for as long as no beacon can take the work. */
  submit(work: Work, origin?: string, onProgress?: (progress: Row) => void): { hash: string; done: Promise<Finished> };
  /** Gives whether it was accepted, which it is not for work that had to wait for its beacon. */
  progress(hash: string, progress: Row): boolean;
  /** Gives whether the work was unfinished. */
  finish(hash: string, outcome: Outcome): boolean;
  /** Forgets the work. A beacon that has it already still carries it out. */
  abandon(hash: string): void;
  events(hash: string): Row[];
}

interface Beacon extends Registration {
  BeaconID: string;
  RegisteredAt: string;
  LastHeartbeat?: string;
  deliver(item: WorkItem): void;
}

interface Entry {
  item: WorkItem;
  holder?: Beacon;
  hasWaited?: boolean;
  events: Row[];
  onProgress?: (progress: Row) => void;
  resolve(finished: Finished): void;
}

const HISTORY = 20_000;

/** The hub keeps no events for these. */
const UNRECORDED = new Set(['MeadowProxy', 'DataBeaconSchema', 'DataBeaconManagement']);

export function createWorkQueue(
  announce: (topic: 'enqueued' | 'completed' | 'failed', hash: string) => void,
): WorkQueue {
  const catalogue = new Map<string, ActionSchema>();
  const open = new Map<string, Entry>();
  const history = new Map<string, Row[]>();
  let beacons: Beacon[] = [];
  let counter = 0;

  const named = (name: string): Beacon | undefined => beacons.find((beacon) => beacon.Name === name);
  const withId = (id: string): Beacon | undefined => beacons.find((beacon) => beacon.BeaconID === id);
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
      entry.hasWaited ||= !entry.holder;
      if (entry.holder && entry.events.at(-1)?.ToStatus === 'Pending') record(entry, 'dispatched', 'Dispatched');
      entry.holder?.deliver(entry.item);
    }
  }

  function remove(beacon: Beacon): void {
    for (const entry of heldBy(beacon)) Object.assign(entry, { holder: undefined, hasWaited: true });
    beacons = beacons.filter((other) => other !== beacon);
  }

  function statusOf({ holder, hasWaited }: Entry): string {
    if (!holder) return 'Pending';
    return hasWaited ? 'Dispatched' : 'Running';
  }

  return {
    catalogue,
    beacons: () =>
      beacons.map((beacon) => {
        const { BeaconID, Name, Capabilities, MaxConcurrent, Tags, RegisteredAt } = beacon;
        const CurrentWorkItems = heldBy(beacon).map((entry) => entry.item.WorkItemHash);
        const live = { Status: 'Online', LastHeartbeat: beacon.LastHeartbeat ?? isoNow(), CurrentWorkItems };
        return { BeaconID, Name, Capabilities, MaxConcurrent, Tags, RegisteredAt, ...live };
      }),
    join(registration, deliver) {
      const known = named(registration.Name);
      const BeaconID = known?.BeaconID ?? `bcn-${registration.Name}-${uniqueMs()}`;
      if (known) Object.assign(known, registration, { deliver });
      else beacons.push({ ...registration, BeaconID, RegisteredAt: isoNow(), deliver });
      for (const schema of registration.ActionSchemas) {
        const type = `beacon-${schema.Capability}-${schema.Action}`.toLowerCase().replace(/[^a-z0-9]/g, '-');
        if (!catalogue.has(type)) catalogue.set(type, schema);
      }
      // Later, so that the beacon learns its id before it gets work.
      queueMicrotask(offer);
      return BeaconID;
    },
    heartbeat(id) {
      const beacon = withId(id);
      if (beacon) beacon.LastHeartbeat = isoNow();
    },
    leave(id) {
      const beacon = withId(id);
      if (beacon) remove(beacon);
      queueMicrotask(offer);
      return beacon !== undefined;
    },
    unfinished: () => [...open.values()].map((entry) => ({ ...entry.item, Status: statusOf(entry) })),
    submit(work, origin = 'unknown-unknown', onProgress) {
      const hash = `wi-${origin}-${Date.now()}-${++counter}`;
      const done = new Promise<Finished>((resolve) => {
        const entry = { item: { ...work, WorkItemHash: hash }, events: [], onProgress, resolve };
        open.set(hash, entry);
        if (!UNRECORDED.has(work.Capability)) history.set(hash, entry.events);
        record(entry, 'enqueued', named(work.AffinityKey) ? 'Assigned' : 'Pending');
      });
      announce('enqueued', hash);
      const [oldest] = history.keys();
      if (oldest && history.size > HISTORY) history.delete(oldest);
      offer();
      return { hash, done };
    },
    progress(hash, progress) {
      const entry = open.get(hash);
      if (!entry || statusOf(entry) !== 'Running') return false;
      if ((progress.Message ?? progress.Percent ?? progress.BinaryData) !== undefined) entry.onProgress?.(progress);
      return true;
    },
    finish(hash, outcome) {
      const entry = open.get(hash);
      if (!entry) return false;
      open.delete(hash);
      if ('Error' in outcome) record(entry, 'failed', 'Error');
      else record(entry, 'completed', 'Complete');
      announce('Error' in outcome ? 'failed' : 'completed', hash);
      entry.resolve({ ...outcome, BeaconID: entry.holder?.BeaconID ?? '' });
      offer();
      return true;
    },
    abandon(hash) {
      open.delete(hash);
      offer();
    },
    events: (hash) => history.get(hash) ?? [],
  };
}
