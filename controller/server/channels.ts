import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { z } from 'zod';
import { isWorthRetrying, RequestError, retryPause } from '../mesh/errors.ts';
import { decode, Http, type Call } from '../mesh/http.ts';
import type { Notice } from './notices.ts';

const TRIES = 8;
const MOST_QUEUED = 1000;
const GRACE_MS = 2000;

/** Somewhere to send notices: gives the request for one, or nothing for one that it does not carry. */
export type Channel = (notice: Notice) => Call | undefined;

export function webhookChannel(url: string, format: 'json' | 'slack'): Channel {
  return ({ initial, ...notice }) =>
    initial ? undefined : { method: 'POST', url, body: format === 'json' ? notice : toSlack(notice) };
}

function toSlack({ healthy, summary, details }: Omit<Notice, 'initial'>): unknown {
  const text = [`${healthy ? '✅' : '⚠️'} meshops: ${summary}`, ...details.map((detail) => `• ${detail}`)].join('\n');
  // Slack reads <…> as a link or a mention, even with formatting off.
  return { text: text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'), mrkdwn: false };
}

export type Forge = 'github' | 'gitlab';

/** `api` is the repository's own URL in the forge's API. */
export function commitStatusChannel(forge: Forge, api: string, token: string): Channel {
  return ({ subject, mesh, state, healthy, revision, summary, details }) => {
    if (!revision || (subject !== 'mesh' && state !== 'invalid')) return undefined;
    const context = `meshops/${mesh ?? 'manifests'}`;
    // GitHub refuses a description that is longer, or holds an emoji.
    const description = (details[0] ?? summary).replace(/[\u{10000}-\u{10ffff}]/gu, '?').slice(0, 140);
    const request = { method: 'POST', url: `${api}/statuses/${revision}` };
    if (forge === 'gitlab') {
      const body = { state: healthy ? 'success' : 'failed', name: context, description };
      return { ...request, headers: { 'private-token': token }, body };
    }
    const headers = {
      authorization: `Bearer ${token}`,
      accept: 'application/vnd.github+json',
      'user-agent': 'meshops',
    };
    return { ...request, headers, body: { state: healthy ? 'success' : 'failure', context, description } };
  };
}

/** The API of the repository at a git URL. */
export function repositoryApi(forge: Forge, gitUrl: string): string {
  const url = URL.parse(gitUrl.includes('://') ? gitUrl : `ssh://${gitUrl.replace(':', '/')}`);
  const path = url?.pathname.replace(/^\/+|(\.git)?\/*$/g, '');
  if (!url?.hostname || !path?.includes('/') || !gitUrl.includes(':')) {
    throw new Error('--commit-status needs --commit-status-api when --git is not the URL of a forge');
  }
  const origin = url.protocol === 'ssh:' ? `https://${url.hostname}` : url.origin;
  if (forge === 'gitlab') return `${origin}/api/v4/projects/${encodeURIComponent(path)}`;
  return url.hostname === 'github.com' ? `https://api.github.com/repos/${path}` : `${origin}/api/v3/repos/${path}`;
}

export interface Courier {
  send: (notice: Notice) => void;
  close: () => Promise<void>;
}

/** Delivers a channel's notices in order, and never holds up the controller. */
export function courier(channel: Channel, onFailure: (error: unknown) => void): Courier {
  const [http, queue, closing] = [new Http(), pLimit(1), new AbortController()];

  async function deliver(call: Call): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        // A webhook's URL is itself a secret, so errors name only its origin.
        decode(await http.send(call), z.unknown(), new URL(call.url).origin);
        return;
      } catch (error) {
        if (attempt === TRIES || !isWorthRetrying(error) || (error instanceof RequestError && error.status === 404))
          throw error;
        await sleep(retryPause(error, attempt - 1), undefined, { signal: closing.signal });
      }
    }
  }

  return {
    send(notice) {
      const call = channel(notice);
      if (call && queue.pendingCount >= MOST_QUEUED) onFailure(new Error('too many notices are waiting'));
      else if (call) queue(deliver, call).catch(onFailure);
    },
    async close() {
      await Promise.race([queue(() => undefined), sleep(GRACE_MS, undefined, { ref: false })]);
      closing.abort();
      await http.close();
    },
  };
}
