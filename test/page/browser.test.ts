import { describe, expect, it } from 'vitest';
import { doc, yamlOf } from '../support/manifests.ts';
import { eventually, sandboxMesh } from '../support/mesh.ts';
import { CHROMIUM, open, press, shows } from './chromium.ts';
import { appliedShop, HOUR, MARKUP, site, TOKEN, troubledSite } from './site.ts';

describe.skipIf(!CHROMIUM)('in Chromium, the page', () => {
  it('shows a rollout wave by wave, and a bad revision', async () => {
    const meshes = await Promise.all(
      ['a', 'b', 'c'].map(async (name) => doc('Mesh', name, { url: (await sandboxMesh()).url }, { labels: { name } })),
    );
    const wave = (name: string, mesh: string, soak: string) => ({
      name,
      soak,
      meshSelector: { matchLabels: { name: mesh } },
    });
    const rollout = [wave('first', 'c', '0s'), wave('early', 'b', '1h')];
    const { url, write } = await site(yamlOf([doc('Project', 'fleet', { rollout }), ...meshes]));
    const page = await open(url);
    await shows(page.locator('.waves header'), 'firstpassed1 of 1', 'earlytrial0 of 1', 'lastwaiting0 of 1');
    await shows(page.locator('.waves .reason'), 'wave early has not passed on b');
    await page.getByRole('searchbox').fill('name=b');
    await shows(page.locator('tbody tr'), 'name=b');

    write('kind: [');
    await shows(page.locator('.notice strong'), 'is invalid. The last good revision');
    await shows(page.locator('.notice p'), 'all.yaml:1');
  });

  it('shows reasons, a diff and runs, with text kept as text, also in a narrow window', async () => {
    const page = await open((await troubledSite()).url, { viewport: { width: 360, height: 700 } });
    const overflow = () => page.evaluate('document.documentElement.scrollWidth - innerWidth');
    await shows(page.locator('tbody .badge'), 'failing');
    expect(await overflow()).toBe(0);
    await page.getByRole('link', { name: 'main' }).click();
    await shows(page.locator('.resources .reason'), 'no table "Nope"', 'Last run: rows that differ');
    await shows(page.locator('del, ins'), 'Sales', MARKUP);
    await shows(page.locator('.runs li'), 'FailedMapping/genres', 'CompleteOperation/copy');
    expect([await page.locator('main img').count(), await overflow()]).toEqual([0, 0]);
    await page.getByRole('link', { name: '1 paused' }).click();
    await shows(page.locator('tbody tr'), 'Dashboard/sales');
  });

  it('works by keyboard, from the fleet to a trace and back', async () => {
    const page = await open((await troubledSite()).url);
    const focused = page.locator(':focus');
    await shows(page.locator('tbody a'), 'main');
    await press(page, 'j', 'Enter');
    await shows(page.locator('h1:focus'), 'main');
    await press(page, '/', 'c', 'o', 'p', 'y', 'ArrowDown', 'Enter');
    await shows(page.locator('.about a'), 'shop.Book', 'lake.Copy');
    await shows(focused, 'Operation/copy');

    await press(page, 'g');
    await shows(page.locator('.box:focus'), 'Operation/copy');
    await shows(
      page.locator('.box[data-lit=false]'),
      'lake.Nope',
      'Mapping/genres, run failed',
      'Dashboard/broken, blocked',
    );
    await press(page, 'ArrowRight');
    await shows(focused, 'lake.Copy');
    await press(page, 'ArrowRight', 'Enter');
    await shows(page.locator('.box[aria-current]'), 'Dashboard/sales, upstream is failing, paused');
    await press(page, 'Escape', 'Escape');
    await shows(page.locator('h1'), 'shop');
  });

  it('follows changes without losing the focus, and says when it is not live', async () => {
    const { url, write, shop, docs, close, reopen } = await troubledSite();
    const page = await open(`${url}/#mesh=main&filter=dashboard`);
    const rows = page.locator('tbody a');
    await shows(rows, 'broken', 'sales');
    await rows.last().focus();
    const mended = [...docs.slice(0, -1), shop.dashboard('broken')];
    write(shop.yaml(mended));
    await shows(rows, 'sales', 'broken');
    await shows(page.locator(':focus'), 'Dashboard/sales');

    close();
    await shows(page.getByRole('status'), 'Not live');
    write(shop.yaml([...mended, shop.dashboard('new')]));
    await reopen();
    await shows(rows, 'sales', 'broken', 'new');
    await shows(page.getByRole('status'), 'Live');
  });

  it('signs in with the token, and takes the theme of the system until another is chosen', async () => {
    const { url } = await site((await appliedShop()).shop.yaml([]), { host: '0.0.0.0', pageToken: TOKEN });
    const page = await open(url, { colorScheme: 'dark', httpCredentials: { username: 'anyone', password: TOKEN } });
    const isDark = async () =>
      /^rgb\(\d\d?,/.test(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
    await shows(page.locator('tbody .badge'), 'healthy');
    expect(await isDark()).toBe(true);
    await page.getByRole('button', { name: 'Theme: auto' }).click();
    await page.reload();
    await shows(page.getByRole('button'), 'Theme: light');
    expect(await isDark()).toBe(false);
  });

  it('lists, filters and traces 1,000 resources', async () => {
    const { shop } = await appliedShop();
    const many = Array.from({ length: 995 }, (_, n) =>
      shop.dashboard(`d${n}`, { layout: { type: 'list-paged', connection: 'lake', table: `Absent${n % 100}` } }),
    );
    const page = await open(`${(await site(shop.yaml(many), {}, HOUR)).url}/#mesh=main`);
    await eventually(async () => expect(await page.locator('tbody tr').count()).toBe(1000));
    await page.locator('#filter').fill('d994');
    await shows(page.locator('tbody a'), 'Dashboard/d994');
    await page.locator('.tabs a', { hasText: 'Lineage' }).click();
    await eventually(async () => expect(await page.locator('.box').count()).toBe(1095));
    await page.locator('.box[aria-label^="Dashboard/d994"]').click();
    await shows(page.locator('.box'), 'lake.Absent94', 'Dashboard/d994');
  });
});
