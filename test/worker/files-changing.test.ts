import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openFile } from '../../controller/connectors/files/source.ts';
import { replaceFile } from '../../controller/connectors/files/replace.ts';
import { versionOf } from '../../controller/connectors/files/version.ts';
import { directory } from '../support/cli.ts';
import { workIn } from '../support/mesh.ts';
import { contentsOf, opened, text, workbook, writeSettled } from './files-harness.ts';
import { syncing } from './harness.ts';

const CHANGED = 'changed during the run';

it('waits for a writer that has paused', async () => {
  const filesDir = directory({ 'in.csv': 'k,v\na,1' }).path;
  let rest = '23456\nb,2\n';
  const progress = () => {
    if (rest) appendFileSync(join(filesDir, 'in.csv'), rest);
    rest = '';
  };
  const file = openFile({ context: { filesDir }, spec: {}, progress }, { file: 'in.csv' });
  expect((await contentsOf(file)).join(' ')).toBe('k,v a,123456 b,2');
});

it('deletes nothing for a file that stops within a line at the end of a block, however long ago', async () => {
  const { files, sync, run, pairs } = await syncing();
  const whole = `k,v\n${Array.from({ length: 700 }, (_, n) => `${10000 + n},123456\n`).join('')}`;
  writeSettled(files.path, 'in.csv', whole);
  await sync({ source: { file: 'in.csv' }, mode: 'mirror' });
  const before = pairs();
  writeSettled(files.path, 'in.csv', whole.slice(0, 8192));
  expect((await run()).reason).toContain('in.csv stops within a line after exactly 8,192 bytes');
  expect([pairs().length, pairs()]).toEqual([700, before]);
  expect(await contentsOf(opened(`k\n${'a'.repeat(4094)}`, { settleSeconds: 0 }))).toHaveLength(2);
});

it.each<[string, (path: string) => void]>([
  ['grows', (path) => appendFileSync(path, 'd,9\n')],
  ['is cut within a quote', (path) => writeFileSync(path, 'k,v\n"a')],
  ['is removed', (path) => rmSync(path)],
  [
    'is overwritten with its size and date kept',
    (path) => {
      const { atime, mtime } = statSync(path);
      writeFileSync(path, readFileSync(path, 'utf8').replace('1', '7'));
      utimesSync(path, atime, mtime);
    },
  ],
])('reads no further, and not again, when the file %s', async (_what, change) => {
  const filesDir = directory().path;
  const path = writeSettled(filesDir, 'in.csv', 'k,v\na,1\nb,2\nc,4\n');
  const file = await openFile({ context: { filesDir }, spec: { batchSize: 1 } }, { file: 'in.csv' });
  const pages = file.pages()[Symbol.asyncIterator]();
  await pages.next();
  // A file system's clock has ticks of some milliseconds.
  await expect.poll(() => Date.now() - statSync(path).ctimeMs).toBeGreaterThan(20);
  change(path);
  await expect(pages.next()).rejects.toThrow(`in.csv ${CHANGED}`);
  await expect(contentsOf(file)).rejects.toThrow(`in.csv ${CHANGED}`);
});

it('does not read again from a workbook that was replaced', async () => {
  const filesDir = directory().path;
  writeSettled(filesDir, 'in.xlsx', workbook([text('k'), text('a')]));
  const file = await openFile({ context: { filesDir }, spec: {} }, { file: 'in.xlsx' });
  expect(await contentsOf(file)).toEqual(await contentsOf(file));
  writeSettled(filesDir, 'in.xlsx', workbook([text('k'), text('a'), text('b')]));
  await expect(contentsOf(file)).rejects.toThrow(`in.xlsx ${CHANGED}`);
});

it.each([{ 'out.csv': 'old' }, {}] as Record<string, string>[])(
  'leaves a target that someone else wrote in place of %j',
  async (before) => {
    const folder = directory(before).path;
    const path = join(folder, 'out.csv');
    const replacing = replaceFile(path, versionOf(path), (draft) => {
      writeFileSync(draft, 'ours');
      writeFileSync(path, 'theirs');
      return Promise.resolve();
    });
    await expect(replacing).rejects.toThrow(CHANGED);
    expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([['out.csv'], 'theirs']);
  },
);

it('fails a run whose target someone edits meanwhile, and keeps their edits', async () => {
  const { mesh, shop, files, sync, run } = await syncing();
  const path = writeSettled(files.path, 'out.csv', 'k,v\n');
  await sync({ target: { file: 'out.csv', settleSeconds: 0 } });
  shop.insert('a (k, v)', [['ours', '1']]);
  let edits = 0;
  mesh.intercept = (request, serve) => {
    if (workIn(request)) appendFileSync(path, `theirs ${++edits},1\n`);
    return serve();
  };
  expect((await run()).reason).toContain(CHANGED);
  expect(readFileSync(path, 'utf8').match(/theirs|ours/g)).toEqual(Array(edits).fill('theirs'));
});
