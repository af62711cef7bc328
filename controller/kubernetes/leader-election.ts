import { once } from 'node:events';
import type { Logger } from 'pino';
import type { LeaderTerm } from '../daemon/leader-term.ts';
import { messageOf } from '../support/redact.ts';
import { Election, type ElectionSettings } from './lease.ts';

export interface Replica extends LeaderTerm {
  leads(): boolean;
}

/** Serves a term whenever it holds the Lease, and stands by in between. */
export async function electedReplica(
  { api, name, durationMs }: Pick<ElectionSettings, 'api' | 'name' | 'durationMs'>,
  open: () => Promise<LeaderTerm>,
  log: Logger,
): Promise<Replica> {
  // Also on a standby, so that a mistake in the options shows now, and not when it is needed.
  let term = await open();
  let election: Election | undefined;
  let terms = Promise.resolve();
  let leading = false;
  let stopping = false;

  async function lead(lost: AbortSignal): Promise<void> {
    if (lost.aborted || stopping) return;
    log.info({ lease: name, identity: election?.identity }, 'leading');
    leading = true;
    term.start();
    await once(lost, 'abort');
    leading = false;
    await term.stop(0);
    log.info({ lease: name }, 'no longer leading');
    term = await open();
  }

  return {
    sourceName: term.sourceName,
    leads: () => leading,
    start() {
      election = new Election({
        api,
        name,
        durationMs,
        elected(lost) {
          terms = terms.then(() => lead(lost));
        },
        woken: () => term.wake(),
        failed: (error) => log.warn({ lease: name, reason: messageOf(error) }, 'the Lease could not be reached'),
      });
    },
    // A standby is ready, or a rolling upgrade would wait for ever on a pod that waits for the old one to go.
    status: () => (leading ? term.status() : { ...term.status(), ready: election?.hasSeenLease ?? false }),
    wake: () => (leading ? term.wake() : election?.wakeLeader()),
    async stop(graceMs) {
      stopping = true;
      // The Lease is renewed until the last pass has ended.
      if (leading) await term.stop(graceMs);
      await election?.close();
      await terms;
      await term.stop(0);
    },
  };
}
