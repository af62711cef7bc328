import { describe, expect, it } from 'vitest';
import { directory, start } from '../support/cli.ts';
import { doc, yamlOf } from '../support/manifests.ts';
import { eventually } from '../support/mesh.ts';
import { CHROMIUM, open, shows } from './chromium.ts';
import { appliedShop, site } from './site.ts';
import { directorySource } from '../../controller/sources/directory.ts';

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

  it('shows the one mistake that 500 resources stumble on, and not each of them', async () => {
    const { shop } = await appliedShop();
    const [head = '', lake = '', tail = ''] = shop
      .yaml([])
      .split(/(apiVersion: \S+\nkind: Connection\nmetadata:\n {2}name: lake\n[^]*?)---\n/);
    const dashboards = Array.from({ length: 500 }, (_, n) => shop.dashboard(`d${n}`));
    const files = directory({
      'all.yaml': head + tail + `---\n${yamlOf(dashboards)}`,
      'lake.yaml': lake.replace('  name: lake', '\tname: lake'),
    });
    const page = await open(`${(await site(directorySource(files.path))).url}/#mesh=main`);
    await shows(page.locator('.notice p').first(), 'lake.yaml:4');
    expect(await page.locator('.notice p').count()).toBeLessThan(5);
  });

  it('blocks a Mapping with a misspelt column, and gives the line of that and of a query that fails', async () => {
    const sqlite = (name: string) =>
      doc('Connection', name, {
        workers: ['meshops-worker'],
        type: 'SQLite',
        config: { SQLiteFilePath: `${name}.db` },
      });
    const books = doc('Mapping', 'books', {
      source: { connection: 'shop', table: 'Book' },
      target: { connection: 'lake', table: 'Book', create: true },
      fields: [{ source: 'ISBN', key: true }, { source: 'Titel' }],
    });
    const titles = doc('Mapping', 'titles', {
      source: { connection: 'shop', query: 'SELECT ISBN FROM Nowhere' },
      target: { connection: 'lake', table: 'Titles', create: true },
      fields: [{ source: 'ISBN', type: 'string', key: true }],
    });
    const yaml = yamlOf([doc('Project', 'shop'), sqlite('shop'), sqlite('lake'), books, titles]);
    const lineOf = (text: string) => `all.yaml:${yaml.split('\n').findIndex((line) => line.includes(text)) + 1}`;
    const { path } = directory({
      'all.yaml': yaml,
      'seed/shop.sql': 'CREATE TABLE Book (ISBN TEXT PRIMARY KEY, Title TEXT);',
    });
    const { output } = start(['dev', '--page-port', '0'], { cwd: path });
    await eventually(() => expect(output.stdout).toContain('Watching'));
    const page = await open(/See it at (\S+)/.exec(output.stdout)?.[1] ?? '');
    await page.locator('tbody a').click();
    const row = page.locator('tbody tr', { hasText: 'Mapping/books' });
    await shows(row.locator('.badge'), 'blocked');
    await shows(row.locator('.reason'), lineOf('Titel'));
    await shows(row.locator('.reason'), 'Did you mean "Title"?');
    await page.locator('tbody a', { hasText: 'Mapping/titles' }).click();
    await shows(page.locator('#details'), 'no such table: Nowhere');
    await shows(page.locator('#details'), lineOf('Nowhere'));
  });
});
