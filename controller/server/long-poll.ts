import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from 'hono';
import { digest } from '../support/digest.ts';

/** Under the minute after which most proxies give up. */
const LONGEST_WAIT_S = 50;
/** Passes come in bursts, and one answer serves for all of them. */
const SETTLE_MS = 100;

export interface Answer {
  status: 200 | 404 | 503;
  body: object;
}

/**
 * Sends `answer()` as JSON. A caller that has it already (`If-None-Match`) gets 304, or with `Prefer: wait=SECONDS`, the
 * next answer that differs within that time.
 */
export async function longPoll(
  c: Context,
  answer: () => Answer | Promise<Answer>,
  news: (signal: AbortSignal) => Promise<unknown>,
): Promise<Response> {
  const seconds = Number(/\bwait=(\d+)/.exec(c.req.header('prefer') ?? '')?.[1] ?? 0);
  const over = new AbortController();
  const end = (): void => over.abort();
  const timer = setTimeout(end, Math.min(seconds, LONGEST_WAIT_S) * 1000);
  c.req.raw.signal.addEventListener('abort', end);
  try {
    for (;;) {
      // Listening starts first, so that what happens while the answer is made is not missed.
      const changed = news(over.signal).then(() => sleep(SETTLE_MS), end);
      const { status, body } = await answer();
      const etag = `"${digest(body, 16)}"`;
      c.header('etag', etag);
      // A proxy that compresses marks the tag as weak.
      if (!c.req.header('if-none-match')?.includes(etag)) return c.json(body, status);
      await changed;
      if (over.signal.aborted) return c.body(null, 304);
    }
  } finally {
    clearTimeout(timer);
    end();
  }
}
