import { z } from 'zod';
import { RequestError } from '../mesh/errors.ts';
import { decode, type Call } from '../mesh/http.ts';
import type { Channel } from './notice-queue.ts';
import type { FindApi, Forge } from './forge-api.ts';
import type { Notice } from './notice.ts';

export interface CommitStatusSettings {
  forge: Forge;
  findApi: FindApi;
  token: string;
  /** As `--ref` gives it. */
  ref: string | undefined;
}

export function commitStatusChannel(settings: CommitStatusSettings): Channel {
  return {
    carries: ({ subject, state, revision }) => revision !== undefined && (subject === 'mesh' || state === 'invalid'),
    async send(notice, http) {
      const url = `${await settings.findApi(http)}/statuses/${String(notice.revision)}`;
      const reply = await http.send({ method: 'POST', url, ...contentOf(notice, settings) });
      const { origin, pathname } = new URL(url);
      const what = `POST ${origin}${pathname}`;
      // Both forges also say this to a token that may not see the repository.
      if (reply.status === 404) {
        const advice = 'Check MESHOPS_STATUS_TOKEN; or if the address is wrong, give --commit-status-api';
        throw new RequestError(`${what} answered HTTP 404. ${advice}`, { status: 404 });
      }
      decode(reply, z.unknown(), what);
    },
  };
}

function contentOf(notice: Notice, { forge, token, ref }: CommitStatusSettings): Pick<Call, 'headers' | 'body'> {
  const { mesh, healthy, revision, summary, details, link: target_url } = notice;
  const context = `meshops/${mesh ?? 'manifests'}`;
  // GitHub refuses a description that is longer, or holds an emoji.
  const description = (details[0] ?? summary).replace(/[\u{10000}-\u{10ffff}]/gu, '?').slice(0, 140);
  if (forge === 'gitlab') {
    return {
      headers: { 'private-token': token },
      body: {
        state: healthy ? 'success' : 'failed',
        name: context,
        description,
        target_url,
        ref: branchOrTag(ref, revision),
      },
    };
  }
  return {
    headers: { authorization: `Bearer ${token}`, accept: 'application/vnd.github+json', 'user-agent': 'meshops' },
    body: { state: healthy ? 'success' : 'failure', context, description, target_url },
  };
}

/** Without it, GitLab takes any branch that holds the commit, and answers 404 for one that only a tag leads to. */
function branchOrTag(ref: string | undefined, commit = ''): string | undefined {
  if (ref === undefined || ref === 'HEAD') return undefined;
  const isCommitId = ref.length >= 7 && commit.startsWith(ref.toLowerCase());
  return isCommitId ? undefined : ref.replace(/^refs\/(heads|tags)\//, '');
}
