import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { converted } from './support.ts';

const folder = process.env.MESH_RECORDINGS;

function example(document: string, pattern: RegExp) {
  return pattern.exec(readFileSync(join(folder ?? '', '../../background', document), 'utf8'))?.[1] ?? '';
}
const runnables = (specs: object) => Object.keys(specs).filter((id) => /^(Mapping|Batch)\//.test(id));

describe.skipIf(!folder)("the examples in the other tools' documents convert and validate", () => {
  it('Data Mapper', async () => {
    const { specs } = await converted({
      'mapping.json': example('data-mapper-readme.txt', /Mapping config format ```json (.*?)```/s),
    });
    expect(runnables(specs)).toEqual(['Mapping/book-to-publication', 'Batch/acme-to-beta-bookstore-sync']);
  });

  it('DataBridge', async () => {
    const { specs, said } = await converted({
      'schedule.json': example('databridge.txt', /schedule.json file:\s*(\[.*\])/s),
    });
    expect(runnables(specs)).toHaveLength(3);
    expect(said).toMatch(/batch test: there is no batches\/test.json/);
  });

  it.each([
    ['sourceTransformers', /^( +sourceTransformers:.*?"zip"\])/ms, 4],
    ['insertionTransformers', /^( +insertionTransformers:.*)/ms, 1],
  ])("Beetl's %s, in a config that fills the gaps", async (list, pattern, length) => {
    const head = [
      'sources: [{ name: db, type: Mysql }]',
      'sync:',
      ...['  - name: it', '    source: db', '    sourceConfig: { table: a }', '    destination: db'],
      ...['    destinationConfig: { table: b }', '    comparisonColumns: { zip: Utf8 }'],
    ];
    const { specs } = await converted({
      'beetl.yaml': [...head, example('beetl-transformers.txt', pattern)].join('\n'),
    });
    expect(specs['Mapping/it']?.[list]).toHaveLength(length);
  });
});
