import { describe, expect, it, onTestFinished } from 'vitest';
import { Http } from '../../controller/mesh/http.ts';
import { apiFinder } from '../../controller/server/forge-api.ts';
import { serve } from '../sources/http-server.ts';
import { isolateGit, repository } from '../sources/repository.ts';
import { startController } from '../support/cli.ts';
import { eventually } from '../support/mesh.ts';
import { inbox } from './inbox.ts';

isolateGit();

const env = { MESHOPS_STATUS_TOKEN: 'forge-token' };
const INVALID = { 'all.yaml': 'kind: Batch' };

describe('the API of a repository', () => {
  it.each([
    ['github', 'https://github.com/example/mesh.git', 'https://api.github.com/repos/example/mesh'],
    ['github', 'git@GitHub.com:example/mesh', 'https://api.github.com/repos/example/mesh'],
    ['github', 'ssh://git@ssh.github.com:443/example/mesh.git', 'https://api.github.com/repos/example/mesh'],
    ['github', 'https://corp.ghe.com/example/mesh', 'https://api.corp.ghe.com/repos/example/mesh'],
    ['github', 'corp@corp.ghe.com:example/mesh.git', 'https://api.corp.ghe.com/repos/example/mesh'],
    ['github', 'git@git.example:example/mesh', 'https://git.example/api/v3/repos/example/mesh'],
    ['github', 'git://git.example/example/mesh', 'https://git.example/api/v3/repos/example/mesh'],
    ['github', 'git@[2001:db8::1]:example/mesh', 'https://[2001:db8::1]/api/v3/repos/example/mesh'],
    ['gitlab', 'https://gitlab.com/a/b/mesh.git', 'https://gitlab.com/api/v4/projects/a%2Fb%2Fmesh'],
    ['gitlab', 'ssh://git@altssh.gitlab.com:443/a/mesh.git', 'https://gitlab.com/api/v4/projects/a%2Fmesh'],
    ['gitlab', 'ssh://git@git.example:2222/a/b/mesh.git', 'https://git.example/api/v4/projects/a%2Fb%2Fmesh'],
    ['gitlab', 'https://me:token@git.example:8443/a/mesh.git/', 'https://git.example:8443/api/v4/projects/a%2Fmesh'],
  ] as const)('on %s follows from %s, with no request', async (forge, git, api) => {
    const closed = new Http();
    await closed.close();
    expect(await apiFinder(forge, git)(closed)).toBe(api);
  });

  it.each([
    ['/srv/git/mesh', 'needs --commit-status-api'],
    ['https://git.example/mesh.git', 'needs --commit-status-api'],
    ['http://git.example/a/mesh.git', 'unencrypted'],
  ])('is not taken from %s', (git, message) => {
    expect(() => apiFinder('gitlab', git)).toThrow(message);
  });
});

describe("a GitLab's sub-path", () => {
  /** Beside GitLab is another application, which refuses everyone. */
  async function gitlabUnder(subPath: string) {
    const state = { isDown: false };
    const origin = await serve(({ url }, response) => {
      if (url !== `${subPath}/api/v4/version`) response.writeHead(401).end('Sign in');
      else if (state.isDown) response.writeHead(502).end();
      else response.writeHead(401).end('{"message":"401 Unauthorized"}');
    });
    const http = new Http();
    onTestFinished(() => http.close());
    const find = apiFinder('gitlab', `${origin}/a/b/c/mesh.git`);
    return { state, find: async () => (await find(http)).replace(origin, '') };
  }

  it.each([
    ['', '/api/v4/projects/a%2Fb%2Fc%2Fmesh'],
    ['/a', '/a/api/v4/projects/b%2Fc%2Fmesh'],
    ['/a/b', '/a/b/api/v4/projects/c%2Fmesh'],
    ['/elsewhere', '/api/v4/projects/a%2Fb%2Fc%2Fmesh'],
  ])('"%s" is told from a group', async (subPath, api) => {
    expect(await (await gitlabUnder(subPath)).find()).toBe(api);
  });

  it('is not guessed while GitLab is down', async () => {
    const { state, find } = await gitlabUnder('/a');
    state.isDown = true;
    await expect(find()).rejects.toThrow('HTTP 502');
    state.isDown = false;
    expect(await find()).toBe('/a/api/v4/projects/b%2Fc%2Fmesh');
  });
});

describe('a status', () => {
  it.each([
    ['v1', 'v1'],
    ['refs/tags/v1', 'v1'],
    ['refs/heads/main', 'main'],
    ['20260101', '20260101'],
    ['HEAD', undefined],
    ['its id', undefined],
  ])('on GitLab for the ref %s goes to the commit, and names %s', async (ref, named) => {
    const [{ url, received }, repo] = [await inbox(), repository()];
    const commit = repo.commit(INVALID);
    for (const tag of ['v1', '20260101']) repo.git('tag', '--annotate', '--message=release', tag);
    const source = ['--git', repo.url, '--ref', ref === 'its id' ? commit.slice(0, 10) : ref];
    await startController([...source, '--commit-status', 'gitlab', '--commit-status-api', url], { env });
    await eventually(() => expect(received).toHaveLength(1));
    expect([received[0]?.path, received[0]?.body.ref]).toEqual([`/statuses/${commit}`, named]);
  });

  it("is sent again after GitHub's rate limit, and a 404 is logged with what to check", async () => {
    const repo = repository();
    repo.commit(INVALID);
    let requests = 0;
    const url = await serve((_request, response) =>
      (requests++ ? response.writeHead(404) : response.writeHead(403, { 'retry-after': '1' })).end(),
    );
    const flags = ['--git', repo.url, '--commit-status', 'github', '--commit-status-api', url];
    const { output } = await startController(flags, { env });
    await eventually(() => expect(output.stderr).toContain('HTTP 404. Check MESHOPS_STATUS_TOKEN'));
    expect(requests).toBe(2);
  });
});
