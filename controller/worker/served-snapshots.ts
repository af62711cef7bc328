import { localReader, type Description } from '../connectors/driver/reader.ts';
import { Session } from '../connectors/driver/session.ts';
import { KEEP_ALIVE_MS, partName } from '../connectors/remote/protocol.ts';
import { ServedSnapshot } from '../connectors/remote/served-snapshot.ts';
import type { WorkerCall } from '../mesh/worker-calls.ts';
import { partsReadBy } from '../sync/parts-read.ts';
import type { RunnablePlan } from '../sync/plan.ts';
import type { Caller } from './catalog-calls.ts';
import { heldPlan } from './held-work.ts';

const MOST_SNAPSHOTS = 32;

type Call<Asks> = Extract<WorkerCall, { asks: Asks }>;

interface Served {
  /** Which resource, revision and Connection it was opened for. */
  purpose: string;
  opened: Promise<{ plan: RunnablePlan; snapshot: ServedSnapshot }>;
  expiry: NodeJS.Timeout;
}

/** The snapshots that a worker holds for runs on workers that cannot reach its databases. */
export class ServedSnapshots {
  readonly #served = new Map<string, Served>();

  async open(caller: Caller, call: Call<'open'>): Promise<Description> {
    const { plan, snapshot } = await this.#snapshotFor(caller, call);
    const parts = partsReadBy(plan.spec, call.connection);
    const part = parts.find(({ spec }) => partName(spec) === call.part);
    if (!part) throw new Error(`${call.resource} does not read that`);
    // A table can be read twice, as the source and for a lookup.
    const same = parts.filter(({ spec }) => partName(spec) === call.part);
    return snapshot.open(call.part, { ...part, mayRead: (column) => same.some(({ mayRead }) => mayRead(column)) });
  }

  async page({ session, part, read, page, columns }: Call<'rows'>): Promise<Buffer> {
    const { snapshot } = await this.#find(session).opened;
    return snapshot.page(part, read, page, columns);
  }

  keep(session: string): void {
    this.#served.get(session)?.expiry.refresh();
  }

  async close(session: string): Promise<void> {
    const served = this.#served.get(session);
    this.#served.delete(session);
    clearTimeout(served?.expiry);
    await served?.opened.then(({ snapshot }) => snapshot.reader.close()).catch(() => undefined);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#served.keys()].map((session) => this.close(session)));
  }

  #find(session: string): Served {
    const served = this.#served.get(session);
    if (!served) throw new Error('its snapshot for this run has ended');
    served.expiry.refresh();
    return served;
  }

  #snapshotFor(caller: Caller, call: Call<'open'>): Served['opened'] {
    const { session, resource, revision, connection } = call;
    const purpose = JSON.stringify([resource, revision, connection]);
    // Only the first request may open it. Any later one would get another moment's rows.
    if (call.isFirst && !this.#served.has(session)) {
      if (this.#served.size >= MOST_SNAPSHOTS) throw new Error(`it holds ${MOST_SNAPSHOTS} snapshots already`);
      const expiry = setTimeout(() => void this.close(session), 3 * KEEP_ALIVE_MS).unref();
      this.#served.set(session, { purpose, expiry, opened: openSnapshot(caller, call) });
    }
    const served = this.#find(session);
    if (served.purpose !== purpose) throw new Error('that snapshot is for another resource');
    return served.opened;
  }
}

async function openSnapshot(caller: Caller, call: Call<'open'>): Served['opened'] {
  const plan = await heldPlan(caller.holdings, call);
  const connection = plan.direct?.connections[call.connection];
  if (!connection?.workers.includes(caller.worker))
    throw new Error(`it is not among the workers of Connection/${call.connection}`);
  if (connection.workers.includes(plan.worker)) throw new Error(`${call.resource} needs no rows through the hub`);
  const session = await Session.open(connection, 'snapshot', {
    signal: caller.signal,
    seconds: plan.spec.queryTimeoutSeconds,
  });
  return { plan, snapshot: new ServedSnapshot(call.session, localReader(session, call.binds)) };
}
