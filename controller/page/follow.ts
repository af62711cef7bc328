export type Link = 'live' | 'lost' | 'refused';

export interface Follower {
  /** `view` is null when the controller has no such thing. */
  onView: (view: unknown) => void;
  onLink: (link: Link) => void;
}

const WAIT_S = 25;
/** A connection that dies in silence never answers, so it is given up a little after the answer was due. */
const PATIENCE_MS = (WAIT_S + 10) * 1000;
const PAUSE_MS = { live: 500, lost: 2000 };

/** Keeps a request waiting at the controller, which answers when the view changes. Ends with the signal. */
export async function follow(url: string, { onView, onLink }: Follower, stop: AbortSignal): Promise<void> {
  const isStopped = (): boolean => stop.aborted;
  let etag: string | undefined;
  while (!isStopped()) {
    const reply = await ask(url, etag, stop).catch(() => undefined);
    if (isStopped()) return;
    if (reply?.status === 401) {
      onLink('refused');
      return;
    }
    const link = reply && [200, 304, 404].includes(reply.status) ? 'live' : 'lost';
    // With no tag the next answer comes at once, and shows that the link is back.
    etag = link === 'live' ? reply?.etag : undefined;
    onLink(link);
    if (reply?.status === 200 || reply?.status === 404) onView(reply.view);
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS[etag ? link : 'lost']));
  }
}

async function ask(
  url: string,
  etag: string | undefined,
  stop: AbortSignal,
): Promise<{ status: number; etag: string | undefined; view: unknown }> {
  const response = await fetch(url, {
    headers: etag ? { 'if-none-match': etag, prefer: `wait=${WAIT_S}` } : {},
    signal: AbortSignal.any([stop, AbortSignal.timeout(PATIENCE_MS)]),
  });
  const { status, headers } = response;
  return { status, etag: headers.get('etag') ?? undefined, view: status === 200 ? await response.json() : null };
}
