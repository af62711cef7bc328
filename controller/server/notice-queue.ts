import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { isWorthRetrying, RequestError, retryPause } from '../mesh/errors.ts';
import { Http } from '../mesh/http.ts';
import type { Emit } from '../daemon/events.ts';
import type { Notice } from './notice.ts';
import { publicNoticing } from './notices.ts';

const TRIES = 8;
const MOST_QUEUED = 1000;
const GRACE_MS = 2000;

/** Somewhere to send notices. */
export interface Channel {
  carries: (notice: Notice) => boolean;
  /** One try. */
  send: (notice: Notice, http: Http) => Promise<void>;
}

export interface NoticeQueue {
  observe: Emit;
  close: () => Promise<void>;
}

/**
 * Delivers a channel's notices in order, and never holds up the controller. It makes them itself, so that no channel
 * can be handed one that quotes a row.
 */
export function noticeQueue(channel: Channel, onFailure: (error: unknown) => void, pageUrl?: string): NoticeQueue {
  const http = new Http();
  const queue = pLimit(1);
  const closing = new AbortController();

  async function deliver(notice: Notice): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        await channel.send(notice, http);
        return;
      } catch (error) {
        if (attempt === TRIES || !isWorthRetrying(error) || (error instanceof RequestError && error.status === 404))
          throw error;
        await sleep(retryPause(error, attempt - 1), undefined, { signal: closing.signal });
      }
    }
  }

  return {
    observe: publicNoticing((notice) => {
      if (!channel.carries(notice)) return;
      if (queue.pendingCount >= MOST_QUEUED) onFailure(new Error('too many notices are waiting'));
      else queue(deliver, notice).catch(onFailure);
    }, pageUrl),
    async close() {
      await Promise.race([queue(() => undefined), sleep(GRACE_MS, undefined, { ref: false })]);
      closing.abort();
      await http.close();
    },
  };
}
