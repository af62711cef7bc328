import { once } from 'node:events';
import type { Logger } from 'pino';
import type { Election } from './lease.ts';
import { messageOf } from '../support/redact.ts';
import type { Shift } from '../daemon/leader-term.ts';
import { openCluster, type ClusterOptions } from '../cli/source.ts';

export interface LeaseOptions extends ClusterOptions {
  lease?: string;
  leaseDuration: number;
}

export interface Replica extends Shift {
  leads(): boolean;
}

/** Works a shift whenever it holds the Lease, and stands by in between. With no Lease, it always leads. */
export async function openReplica(options: LeaseOptions, open: () => Promise<Shift>, log: Logger): Promise<Replica> {
  // Also on a standby, so that a mistake in the options shows now, and not when it is needed.
  let shift = await open();
  const { lease: name, leaseDuration: durationMs } = options;
  if (name === undefined) return { ...shift, leads: () => true };

  const [api, lease] = [await openCluster(options), await import('./lease.ts')];
  let election: Election | undefined;
  let terms = Promise.resolve();
  let leading = false;
  let stopping = false;

  async function lead(lost: AbortSignal): Promise<void> {
    if (lost.aborted || stopping) return;
    log.info({ lease: name, identity: election?.identity }, 'leading');
    leading = true;
    shift.start();
    await once(lost, 'abort');
    leading = false;
    await shift.stop(0);
    log.info({ lease: name }, 'no longer leading');
    shift = await open();
  }

  return {
    sourceName: shift.sourceName,
    leads: () => leading,
    start() {
      election = new lease.Election({
        api,
        name,
        durationMs,
        elected: (lost) => void (terms = terms.then(() => lead(lost))),
        woken: () => shift.wake(),
        failed: (error) => log.warn({ lease: name, reason: messageOf(error) }, 'the Lease could not be reached'),
      });
    },
    // A standby is ready, or a rolling upgrade would wait for ever on a pod that waits for the old one to go.
    status: () => (leading ? shift.status() : { ...shift.status(), ready: election?.hasSeenLease ?? false }),
    wake: () => (leading ? shift.wake() : election?.wakeLeader()),
    async stop(graceMs) {
      stopping = true;
      // The Lease is renewed until the last pass has ended.
      if (leading) await shift.stop(graceMs);
      await election?.close();
      await terms;
      await shift.stop(0);
    },
  };
}
