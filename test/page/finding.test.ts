import { describe, expect, it } from 'vitest';
import { doc, table } from '../support/manifests.ts';
import { shopOn } from '../support/shop.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { CHROMIUM, isInView, open, PHONE, press, shows } from './chromium.ts';
import { appliedShop, HOUR, site } from './site.ts';

const LONG = 'warehouse-daily-invoices-and-credit-notes-apac';

describe.skipIf(!CHROMIUM)('in Chromium, the page', () => {
  it('shows long names whole, in the lineage and among recent runs, also on a phone', async () => {
    const names = [`${LONG}-15`, `${LONG}-16`, 'w'.repeat(60)];
    const { shop, docs } = await appliedShop((one) => names.map((name) => one.operation(name)));
    for (const name of names.slice(0, 2)) await shop.run(`Operation/${name}`);
    const page = await open(`${(await site(shop.yaml(docs))).url}/#mesh=main`, PHONE);
    await shows(page.locator('.runs li'), `${LONG}-16`, `${LONG}-15`);
    const cutOff = `[...document.querySelectorAll('html, .runs li, .runs li > *')].filter((one) => one.scrollWidth > one.clientWidth).length`;
    expect(await page.evaluate(cutOff)).toBe(0);

    await press(page, 'g');
    await shows(page.locator('.box.resource'), ...names);
    for (const name of names) {
      const box = page.locator(`.box[aria-label^="Operation/${name}"]`);
      expect((await box.locator('.name').allTextContents()).join('')).toBe(name);
      expect((await box.boundingBox())?.width).toBe((await box.locator('rect').boundingBox())?.width);
    }
  });

  it('draws a declared table that only a query reads, and a whole trace under a filter', async () => {
    const shop = shopOn(await sandboxMesh(), {
      shop: ['Book', 'Stock'].map((name) => table(name, { Title: 'string' })),
    });
    const joining = doc('Mapping', 'stocked', {
      source: { connection: 'shop', query: 'SELECT Title FROM Book JOIN Stock USING (Title)' },
      target: { connection: 'lake', table: 'Copy' },
      fields: [{ source: 'Title', target: 'Title', key: true }],
    });
    const { url } = await site(shop.yaml([joining, shop.dashboard('sales')]));
    const page = await open(`${url}/#mesh=main&tab=lineage&filter=shop.Book`);
    const boxes = page.locator('.box:not([data-lit=false])');
    await shows(boxes, 'shop.Book', 'Mapping/stocked', 'lake.Copy', 'Dashboard/sales');
    await boxes.last().click();
    await shows(boxes, 'shop.Book', 'shop.Stock', 'Mapping/stocked', 'lake.Copy', 'Dashboard/sales');
  });

  it('chooses what a link or the keys name, and brings it into view', async () => {
    const { shop } = await appliedShop();
    const many = Array.from({ length: 200 }, (_, n) =>
      shop.dashboard(`${LONG}-${199 - n}`, { layout: { type: 'list-paged', connection: 'lake', table: `T${n % 4}` } }),
    );
    const { url } = await site(shop.yaml(many), {}, HOUR);
    const current = '[data-item][aria-current]';
    for (const [options, tab] of [
      [{}, ''],
      [PHONE, ''],
      [PHONE, 'lineage'],
    ] as const) {
      const linked = await open(`${url}/#mesh=main&tab=${tab}&chosen=Dashboard/${LONG}-99`, options);
      await shows(linked.locator(current), `${LONG}-99`);
      await isInView(linked.locator(current));
    }

    const page = await open(`${url}/#mesh=main`, PHONE);
    await shows(page.locator('tbody a').first(), `${LONG}-0`);
    await press(page, 'j', 'End');
    await shows(page.locator(':focus'), (await page.locator('tbody a').last().textContent()) ?? 'no row');
    await isInView(page.locator(':focus'));

    await press(page, 'g');
    await shows(page.locator('.box').first(), 'lake.T');
    await press(page, '/');
    await page.keyboard.type(`${LONG}-1`);
    await press(page, 'Enter', 'Enter');
    await shows(page.locator(current), `${LONG}-1,`);
    await isInView(page.locator(current));
  });
});
