import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { z } from 'zod';
import { repeat, type Repeater } from '../support/repeat.ts';
import { hasStatus, type Api, type ApiCall } from './api.ts';

/** A standby changes this to pass a webhook on to the leader. */
const WAKE = 'meshops.dev/wake';
/** As shares of the Lease's duration. With 15 s they are client-go's customary 2 s and 10 s. */
const RETRY = 2 / 15;
const RENEW_DEADLINE = 2 / 3;

const lease = z.looseObject({
  metadata: z.looseObject({ annotations: z.record(z.string(), z.string()).optional() }),
  spec: z
    .looseObject({
      holderIdentity: z.string().optional(),
      leaseDurationSeconds: z.number().optional(),
      renewTime: z.string().optional(),
      leaseTransitions: z.number().optional(),
    })
    .default({}),
});
type Lease = z.infer<typeof lease>;

export interface ElectionSettings {
  api: Api;
  name: string;
  durationMs: number;
  /** This replica now leads, until `lost` aborts. */
  elected: (lost: AbortSignal) => void;
  /** A standby asks the leader to read its source. */
  woken: () => void;
  failed: (error: unknown) => void;
}

/**
 * Competes for a Lease. A leader that cannot renew gives up a third of the duration before a standby may take over.
 * Each measures with its own monotonic clock, so the replicas need not agree on the time.
 */
export class Election {
  readonly identity = `${hostname()}_${randomUUID().slice(0, 8)}`;
  /** Whether the Lease has ever been read, which shows that this replica could take over. */
  hasSeenLease = false;
  readonly #settings: ElectionSettings;
  readonly #rounds: Repeater;
  readonly #closing = new AbortController();
  #term: AbortController | undefined;
  #deadline: NodeJS.Timeout | undefined;
  /** The last renewal that was seen, and when it runs out. */
  #observed = { renewal: '', expiresAt: 0 };
  #lastWake: string | undefined;
  #owesWake = false;

  constructor(settings: ElectionSettings) {
    this.#settings = settings;
    this.#rounds = repeat(async () => {
      await this.#round().catch((error: unknown) => {
        // A conflict means that another replica wrote first, which the next round will see.
        if (!hasStatus(error, 409) && !this.#closing.signal.aborted) settings.failed(error);
      });
      return settings.durationMs * RETRY;
    });
  }

  /** The request goes with the next round, so a flood of webhooks is no flood of writes. */
  wakeLeader(): void {
    this.#owesWake = true;
  }

  /** Frees the Lease, so that a standby need not wait. Call it only once the leader's work has stopped. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#rounds.stop();
    if (!this.#term) return;
    this.#resign();
    const { signal } = new AbortController();
    const release = async (held: Lease): Promise<void> => {
      if (held.spec.holderIdentity !== this.identity) return;
      await this.#call('PUT', { ...held, spec: { ...held.spec, holderIdentity: '' } }, signal);
    };
    await this.#call('GET', undefined, signal).then(release).catch(this.#settings.failed);
  }

  async #round(): Promise<void> {
    const found = await this.#call('GET').catch((error: unknown) => {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    });
    this.hasSeenLease = true;
    if (this.#isOpen(found)) return this.#claim(found);
    this.#resign();
    if (!this.#owesWake || !found) return;
    await this.#call('PATCH', { metadata: { annotations: { [WAKE]: randomUUID() } } });
    this.#owesWake = false;
  }

  #isOpen(found: Lease | undefined): boolean {
    // Deleting a Lease does not stop its holder, so the last renewal still counts.
    if (!found) return this.#term !== undefined || performance.now() >= this.#observed.expiresAt;
    const { holderIdentity, renewTime, leaseDurationSeconds = 0 } = found.spec;
    if (!holderIdentity || holderIdentity === this.identity) return true;
    const renewal = `${holderIdentity} ${String(renewTime)}`;
    if (renewal !== this.#observed.renewal)
      this.#observed = { renewal, expiresAt: performance.now() + leaseDurationSeconds * 1000 };
    return performance.now() >= this.#observed.expiresAt;
  }

  /** The write carries the resourceVersion that was read, so of two that claim at once only one succeeds. */
  async #claim(found: Lease | undefined): Promise<void> {
    const { name, durationMs, elected, woken } = this.#settings;
    const deadline = performance.now() + durationMs * RENEW_DEADLINE;
    // A MicroTime has exactly six decimals.
    const now = new Date().toISOString().replace('Z', '000Z');
    const isNew = found?.spec.holderIdentity !== this.identity;
    const spec = {
      ...found?.spec,
      ...(isNew && { acquireTime: now, leaseTransitions: (found?.spec.leaseTransitions ?? -1) + 1 }),
      holderIdentity: this.identity,
      leaseDurationSeconds: Math.ceil(durationMs / 1000),
      renewTime: now,
    };
    const fresh = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name } };
    const { metadata } = await this.#call(found ? 'PUT' : 'POST', { ...(found ?? fresh), spec });
    if (performance.now() >= deadline) return;

    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(() => this.#resign(), deadline - performance.now());
    if (!this.#term) {
      this.#term = new AbortController();
      elected(this.#term.signal);
    } else if (metadata.annotations?.[WAKE] !== this.#lastWake) woken();
    this.#lastWake = metadata.annotations?.[WAKE];
  }

  #resign(): void {
    clearTimeout(this.#deadline);
    this.#term?.abort();
    this.#term = undefined;
  }

  #call(method: ApiCall['method'], body?: unknown, signal = this.#closing.signal): Promise<Lease> {
    const { api, name, durationMs } = this.#settings;
    const leases = `/apis/coordination.k8s.io/v1/namespaces/${api.namespace}/leases`;
    const path = method === 'POST' ? leases : `${leases}/${name}`;
    return api.json({ method, path, body, signal, timeoutMs: (durationMs * RENEW_DEADLINE) / 2 }, lease);
  }
}
