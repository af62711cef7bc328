import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { compareRevisions } from '../../controller/review/comparison.ts';
import { renderMarkdown } from '../../controller/cli/render/plan-markdown.ts';
import { annotated, doc, load, yamlOf, type Doc } from '../support/manifests.ts';
import { at, board, chain, connection, items, project, schema, totals, without } from './project.ts';

function projectOf(docs: Doc[]) {
  const loaded = load({ 'all.yaml': yamlOf(docs) });
  if (!loaded.project) throw new Error(loaded.messages.join('\n'));
  return loaded.project;
}

const compare = (base: Doc[] | undefined, head: Doc[]) =>
  compareRevisions(base && projectOf(base), projectOf(head), () => true);

async function review(base: Doc[], head: Doc[]) {
  const [only] = await compare(base, head);
  if (!only) throw new Error('no mesh');
  return { ...only, lines: only.changes.map(({ action, resource, type }) => `${action} ${resource} ${type}`) };
}

const mesh = (name: string, vars = {}) => doc('Mesh', name, { url: `https://${name}.example`, vars });

describe('two revisions', () => {
  it('differ in nothing when only the layout does', async () => {
    const created = items({
      target: { ...at('lake.New'), create: true },
      fields: [{ source: 'Code', type: 'string', key: true }],
    });
    for (const docs of [chain(), chain(created), chain(items({ target: { ...at('lake.Item'), create: true } }))])
      expect(await review(docs, docs.toReversed())).toMatchObject({
        changes: [],
        withheld: [],
        blocked: [],
        manual: [],
      });
  });

  it('show a new column, and all that reads its table', async () => {
    const { changes, downstream } = await review(chain(), chain(schema({ name: 'Price', type: 'decimal' })));
    expect(changes).toMatchObject([{ type: 'table', differences: [{ field: 'Price', to: 'decimal' }] }]);
    expect(downstream).toEqual([
      { resource: 'Schema/lake', tables: ['lake.Item'], readers: ['Operation/totals', 'Dashboard/board'] },
    ]);
  });

  it.each([
    ['a Mapping is deleted', without(chain(), 'items'), 'Mapping/items', 'lake.Item'],
    ['an Operation is deleted', without(chain(), 'totals'), 'Operation/totals', 'lake.Total'],
    ['a Mapping writes elsewhere', chain(items({ target: at('lake.Other') })), 'Mapping/items', 'lake.Item'],
  ])('name who is left without rows when %s', async (_, head, resource, table) => {
    const { downstream } = await review(chain(), head);
    expect(downstream).toMatchObject([{ resource, tables: [table] }]);
    expect(downstream[0]?.readers).toContain('Dashboard/board');
  });

  it('name a manual step without hiding what depends on it', async () => {
    const [before, after] = [10, 20].map((size) => schema({ name: 'Name', type: 'string', size }));
    const result = await review(chain(before ?? board), chain(after ?? board, items({ schedule: '0 1 * * *' })));
    expect(result.manual?.[0]?.reason).toMatch(/Name is string\(10\).*alter the column/);
    expect(result.lines).toEqual(['update Schema/lake table', 'create Mapping/items schedule']);
    expect(result.blocked).toEqual([]);
  });

  it('tell a renamed column from a new one', async () => {
    const { manual } = await review(
      chain(schema({ name: 'A', type: 'text' })),
      chain(schema({ name: 'B', type: 'text' })),
    );
    expect(manual?.[0]?.reason).toMatch(/rename of A to B/);
  });

  it('follow the prune policy', async () => {
    const { changes, withheld } = await review(chain(), without(chain(), 'items', 'totals', 'board'));
    expect(changes.filter(({ action }) => action === 'delete')).toEqual([]);
    expect(withheld[0]).toMatchObject({ state: 'held' });
    const kept = await review(chain(annotated(board, { prune: 'never' })), without(chain(), 'board'));
    expect(kept.withheld).toMatchObject([{ resource: 'Dashboard/board', state: 'orphaned' }]);
  });

  it('show settings that no object holds', async () => {
    const { lines, changes } = await review(chain(), chain(project({ prune: { maxPercent: 100 } }), connection('crm')));
    expect(lines).toEqual(['update Project/shop manifest', 'create Connection/crm manifest']);
    expect(changes[0]?.differences).toEqual([{ field: 'spec.prune.maxPercent', from: 30, to: 100 }]);
  });

  it("show a connection's changed keys, and no value", async () => {
    const [before = [], after = []] = ['alpha', 'bravo'].map((word) => {
      const config = { host: '${host}', password: `${word}-password`, token: { secret: 'UNSET' } };
      const erp = connection('erp', { type: 'PostgreSQL', beaconUrl: 'http://erp.example', config });
      return chain(project({ vars: { host: `${word}-host` } }), erp);
    });
    const result = await review(before, after);
    expect(result.changes[0]?.differences.map(({ field }) => field)).toEqual([
      'spec.config.host',
      'spec.config.password',
    ]);
    expect(JSON.stringify(result)).not.toMatch(/alpha|bravo/);
    expect(result.downstream[0]?.readers).toEqual(['Mapping/items', 'Operation/totals', 'Dashboard/board']);
  });

  it('are compared mesh by mesh', async () => {
    const fleet = (prod: string) => [mesh('dev', { when: '0 1 * * *' }), mesh('prod', { when: prod })];
    const scheduled = items({ schedule: '${when}' });
    const base = chain(scheduled, ...fleet('0 1 * * *'), mesh('old', { when: '' }));
    const reviews = await compare(base, chain(scheduled, ...fleet('0 2 * * *')));
    expect(
      reviews.map(({ mesh, changes }) => [mesh, ...changes.map(({ action, type }) => `${action} ${type}`)]),
    ).toEqual([['dev'], ['prod', 'update schedule'], ['old', 'delete manifest']]);
  });

  it('block what refers to nothing', async () => {
    const { blocked } = await review(chain(), chain(totals({ dependsOn: ['gone'] })));
    expect(blocked.map(({ resource }) => resource)).toEqual(['Operation/totals']);
  });
});

describe('Markdown', () => {
  const markdown = async (base: Doc[] | undefined, head: Doc[]) =>
    renderMarkdown({ project: 'shop', meshes: await compare(base, head) });
  const html = (text: string) => new MarkdownIt({ html: true, linkify: true }).render(text);

  it('has a diff and the readers for each resource, and meshes that are alike once', async () => {
    const fleet = [mesh('a'), mesh('b')];
    expect(await markdown(chain(...fleet), chain(...fleet, schema({ name: 'Price', type: 'decimal' })))).toBe(
      [
        '## Plan for `shop`',
        '**2 meshes: `a`, `b`**: 1 to update.',
        '#### Update `Schema/lake`',
        'Downstream of `lake.Item`: `Operation/totals`, `Dashboard/board`',
        '```diff\n! table lake.Item\n+     Price: decimal\n```',
      ].join('\n\n'),
    );
  });

  it("keeps users' text as text", async () => {
    const text = '``` <img src=x> @team [a](https://example.com) `';
    const reader = doc('Mapping', 'next', { ...items().spec, source: { file: `${text.replace('//', '')}.csv` } });
    const head = [
      items({ description: `${text}\n# Title`, target: reader.spec.source }),
      reader,
      totals({ dependsOn: [`x\n${text}`] }),
    ];
    const page = html(await markdown(chain(), chain(...head)));
    expect(page.match(/@team/g)?.length).toBeGreaterThan(2);
    expect(page.replace(/<code[^>]*>[^<]*<\/code>/g, '')).not.toMatch(/@team|<img|<a |Title/);
  });

  it('fits a comment, with its totals, however long the plan is', async () => {
    const many = Array.from({ length: 500 }, (_, n) => doc('Mapping', `m${n}`, items().spec));
    const text = await markdown(chain(), chain(...many));
    expect(text.length).toBeLessThanOrEqual(65_536);
    expect(text).toMatch(/500 to create[\s\S]*more sections did not fit/);
    expect(html(text).match(/<details>/g)?.length).toBe(html(text).match(/<\/details>/g)?.length);
  });
});
