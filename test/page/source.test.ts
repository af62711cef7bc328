import { describe, it } from 'vitest';
import { CHROMIUM, open, shows } from './chromium.ts';
import { appliedShop, site } from './site.ts';

describe.skipIf(!CHROMIUM)('in Chromium, the page', () => {
  it('tells of an invalid revision on every view', async () => {
    const { shop } = await appliedShop();
    const { url, write } = await site(shop.yaml([]));
    const page = await open(`${url}/#mesh=main`);
    await shows(page.locator('.heading .badge'), 'healthy');
    write('kind: [');
    await shows(page.locator('.notice'), 'is invalid. The last good revision');
    for (const tab of ['Lineage', 'Runs']) {
      await page.getByRole('link', { name: tab, exact: true }).click();
      await shows(page.locator('.tabs [aria-current]'), tab);
      await shows(page.locator('.notice p'), 'all.yaml:1');
    }
  });
});
