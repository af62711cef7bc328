import { unescape } from 'node:querystring';
import { z } from 'zod';
import { RequestError } from '../mesh/errors.ts';
import { parseJson, type Http } from '../mesh/http.ts';
import { isLoopback } from '../support/loopback.ts';

export type Forge = 'github' | 'gitlab';

/** Gives the repository's own URL in its forge's API. */
export type FindApi = (http: Http) => Promise<string>;

interface Repository {
  /** Of the forge's web site. */
  origin: string;
  path: string[];
  /** An HTTP URL begins with the sub-path under which the forge is served. An SSH one leaves that out. */
  mayHaveSubPath: boolean;
}

/** Other names of the hosted forges, such as those for SSH on port 443. */
const HOSTED = [
  { origin: 'https://github.com', names: ['github.com', 'www.github.com', 'ssh.github.com'] },
  { origin: 'https://gitlab.com', names: ['gitlab.com', 'www.gitlab.com', 'altssh.gitlab.com'] },
];

/** How GitLab's API answers a request without a token. */
const gitlabRefusal = z.object({ message: z.literal('401 Unauthorized') });

/** Throws at once for a git URL that does not tell where the API is. */
export function apiFinder(forge: Forge, gitUrl: string): FindApi {
  const repository = repositoryAt(gitUrl);
  if (forge === 'github') return () => Promise.resolve(githubApi(repository));
  let found: string | undefined;
  return async (http) => {
    found ??= await searchGitlab(repository, http);
    return found ?? gitlabApi(repository, 0);
  };
}

function repositoryAt(gitUrl: string): Repository {
  const url = URL.parse(gitUrl.includes('://') ? gitUrl : `ssh://${gitUrl.replace(/:(?![^[]*\])/, '/')}`);
  const path = url?.pathname.replace(/(\.git)?\/*$/, '').match(/[^/]+/g) ?? [];
  if (!url?.hostname || path.length < 2 || !gitUrl.includes(':')) {
    throw new Error('--commit-status needs --commit-status-api when --git is not the URL of a forge');
  }
  const host = url.hostname.toLowerCase();
  const hosted = HOSTED.find(({ names }) => names.includes(host));
  if (hosted || !url.protocol.startsWith('http'))
    return { origin: hosted?.origin ?? `https://${host}`, path, mayHaveSubPath: false };
  if (url.protocol === 'http:' && !isLoopback(host)) {
    throw new Error(
      `MESHOPS_STATUS_TOKEN would travel to ${host} unencrypted. Use an https:// URL, or give --commit-status-api`,
    );
  }
  return { origin: url.origin, path, mayHaveSubPath: true };
}

/** github.com and Enterprise Cloud have a host for the API. Enterprise Server has a path. */
function githubApi({ origin, path }: Repository): string {
  const { hostname } = new URL(origin);
  const isCloud = hostname === 'github.com' || hostname.endsWith('.ghe.com');
  return `${isCloud ? `https://api.${hostname}` : `${origin}/api/v3`}/repos/${path.join('/')}`;
}

/**
 * In `/a/b/c`, `a` can be a sub-path or a group, so the server is asked where it has an API. That goes without the
 * token, as another application may be served beside GitLab. Undefined when there is no doubt, or no such answer.
 */
async function searchGitlab(repository: Repository, http: Http): Promise<string | undefined> {
  const deepest = repository.mayHaveSubPath ? repository.path.length - 2 : 0;
  if (deepest === 0) return undefined;
  let failure: RequestError | undefined;
  for (let depth = 0; depth <= deepest; depth++) {
    const url = `${gitlabRoot(repository, depth)}/version`;
    const reply = await http.send({ method: 'GET', url });
    if (gitlabRefusal.safeParse(parseJson(reply.text)).success) return gitlabApi(repository, depth);
    const { status } = reply;
    if (status >= 500 || status === 429) failure = new RequestError(`GET ${url} answered HTTP ${status}`, { status });
  }
  // GitLab may be what is down, and the token must not then go to whatever is at the root.
  if (failure) throw failure;
  return undefined;
}

/** `depth` is the number of the path's segments that make up the sub-path. */
function gitlabRoot({ origin, path }: Repository, depth: number): string {
  return [origin, ...path.slice(0, depth), 'api/v4'].join('/');
}

function gitlabApi(repository: Repository, depth: number): string {
  const project = unescape(repository.path.slice(depth).join('/'));
  return `${gitlabRoot(repository, depth)}/projects/${encodeURIComponent(project)}`;
}
