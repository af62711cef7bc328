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
