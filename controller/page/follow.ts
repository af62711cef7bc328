import type { View } from './api.ts';

export type Link = 'live' | 'starting' | 'lost' | 'refused';

/** With `absent` there is no such mesh, and with `starting` the controller has made no pass over it yet. */
export interface Answer {
  kind: 'found' | 'absent' | 'starting';
  view: View;
}

export interface Follower {
  onAnswer: (answer: Answer) => void;
  onLink: (link: Link) => void;
}

const KINDS: Record<number, Answer['kind'] | undefined> = { 200: 'found', 404: 'absent', 503: 'starting' };
const WAIT_S = 25;
/** A connection that dies in silence never answers, so it is given up a little after the answer was due. */
const PATIENCE_MS = (WAIT_S + 10) * 1000;
const PAUSE_MS = { live: 500, lost: 2000 };

/** Keeps a request waiting at the controller, which answers when the view changes. Ends with the signal. */
export async function follow(url: string, { onAnswer, onLink }: Follower, stop: AbortSignal): Promise<void> {
  const isStopped = (): boolean => stop.aborted;
  let etag: string | undefined;
  while (!isStopped()) {
    const reply = await ask(url, etag, stop).catch(() => undefined);
    if (isStopped()) return;
    if (reply?.status === 401) {
      onLink('refused');
      return;
    }
    // With no tag the next answer comes at once, and shows that the link is back.
    etag = reply?.etag;
    if (!etag) onLink('lost');
    if (reply?.answer) {
      onLink(reply.answer.kind === 'starting' ? 'starting' : 'live');
      onAnswer(reply.answer);
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS[etag ? 'live' : 'lost']));
  }
}

async function ask(
  url: string,
  etag: string | undefined,
  stop: AbortSignal,
): Promise<{ status: number; etag?: string; answer?: Answer }> {
  const response = await fetch(url, {
    headers: etag ? { 'if-none-match': etag, prefer: `wait=${WAIT_S}` } : {},
    signal: AbortSignal.any([stop, AbortSignal.timeout(PATIENCE_MS)]),
  });
  const { status, headers } = response;
  const kind = KINDS[status];
  const tag = headers.get('etag');
  // The controller tags every answer. A 404 or a 503 with no tag is a proxy's.
  if (!tag || (!kind && status !== 304)) return { status };
  return { status, etag: tag, answer: kind && { kind, view: (await response.json()) as View } };
}
