import { expect, it } from 'vitest';
import { ROOT, start } from '../support/cli.ts';
import { eventually } from '../support/mesh.ts';

it('dev serves the page of its sandbox, and prints the address', async () => {
  const { output, stop } = start(['dev', '-f', 'manifests'], { cwd: ROOT });
  await eventually(() => expect(output.stdout).toContain('Watching'));
  const url = /See it at (\S+)/.exec(output.stdout)?.[1] ?? '';
  expect(await (await fetch(url)).text()).toContain('<title>meshops</title>');
  await eventually(async () =>
    expect(await (await fetch(`${url}/api/fleet`)).json()).toMatchObject({
      project: 'bookstore',
      meshes: [{ health: 'healthy' }],
    }),
  );
  expect((await stop()).code).toBe(0);
});

it('dev asks for MESHOPS_PAGE_TOKEN when it is set, and refuses a short one', async () => {
  const token = '0123456789abcdef';
  const withToken = (value: string) =>
    start(['dev', '-f', 'manifests'], { cwd: ROOT, env: { MESHOPS_PAGE_TOKEN: value } });
  const { output } = withToken(token);
  await eventually(() => expect(output.stdout).toContain('Watching'));
  const url = /See it at (\S+)/.exec(output.stdout)?.[1] ?? '';
  for (const path of ['/', '/status', '/api/fleet']) {
    expect((await fetch(url + path)).status).toBe(401);
    expect((await fetch(url + path, { headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
  }
  expect(output.stdout).not.toContain(token);

  const { code, stderr } = await withToken('hunter2').ended;
  expect([code, stderr]).toEqual([1, expect.stringContaining('at least 16 characters')]);
});
