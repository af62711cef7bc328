import { expect, it } from 'vitest';
import { doc } from '../support/manifests.ts';
import { CHROMIUM, open, shows } from './chromium.ts';
import { appliedShop, site } from './site.ts';

it.skipIf(!CHROMIUM)('a mesh that is stopped is unreachable since then, and all about it is unknown', async () => {
  const { mesh, shop, docs } = await appliedShop((one) => [one.operation('copy')]);
  const yaml = shop.yaml([doc('Mesh', 'main', { url: mesh.url }, { labels: { stage: 'prod' } }), ...docs]);
  const page = await open((await site(yaml)).url);
  await shows(page.locator('.share'), '6 of 6');
  mesh.intercept = () => Promise.resolve(new Response('', { status: 500 }));
  await shows(page.locator('tbody .reason'), 'Unreachable since');
  await shows(page.locator('.share'), 'unknown');
  await shows(page.locator('.figures .card', { hasText: 'in sync' }), '0 of 6');
  expect(await page.locator('.bar [data-tone=good]').count()).toBe(0);

  const restarted = await open(`${(await site(yaml)).url}/#mesh=main`);
  await shows(restarted.locator('.notice'), 'Unreachable since');
  await shows(restarted.locator('.heading .label'), 'stage=prod');
  await shows(restarted.locator('.tile'), '6 unknown');
  await shows(restarted.locator('aside .empty'), 'Unknown until', 'Unknown until');
});
