import { expect, it } from 'vitest';
import { directory, meshops, ROOT, start } from '../support/cli.ts';
import { eventually } from '../support/mesh.ts';
import { CHROMIUM, open, shows } from './chromium.ts';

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

it.skipIf(!CHROMIUM)('an open tab comes back when dev starts again, and never says that the mesh is gone', async () => {
  const cwd = directory({}).path;
  await meshops(['init', '--name', 'trial'], { cwd });
  const dev = (...flags: string[]) => start(['dev', '-f', 'manifests', ...flags], { cwd });
  const first = dev('--page-port', '0');
  await eventually(() => expect(first.output.stdout).toContain('Watching'));
  const { origin, port } = new URL(/See it at (\S+)/.exec(first.output.stdout)?.[1] ?? '');
  const page = await open(origin);
  await page.locator('tbody a').click();
  await shows(page.locator('.tabs [aria-current]'), 'Resources');
  await page.evaluate(`
    window.seen = new Set();
    new MutationObserver(() => seen.add(document.querySelector('.tabs') ? 'the mesh' : document.body.innerText))
      .observe(document.body, { subtree: true, childList: true, characterData: true });
  `);
  expect(await dev('--page-port', port).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`--page-port ${port} is in use`) as unknown,
  });

  await first.stop();
  await shows(page.getByRole('status'), 'Not live');
  dev('--page-port', port);
  await shows(page.getByRole('status'), 'Live');
  expect(await page.evaluate('[...seen]')).toEqual(['the mesh']);
});
