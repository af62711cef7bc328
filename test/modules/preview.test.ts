import { expect, it } from 'vitest';
import { expectDone } from '../worker/driver-harness.ts';
import { withModules } from './harness.ts';

const PREVIEW = { show: { what: 'source', limit: 2 } } as const;
/** Only its last row has `late`. It notes how far it came when it is ended. */
const LONG = `import { writeFileSync } from 'node:fs';
  export default async function* ({ setTotal }) {
    setTotal(500);
    let k = 1;
    try {
      for (; k < 500; k++) yield { k };
      yield { k, late: 'x' };
    } finally {
      writeFileSync('reached', String(k));
    }
  }`;

it('reads only the first rows and ends the generator, also where the target has a column of a later row', async () => {
  const { run, text } = withModules({ 'm.mjs': LONG });
  expectDone(await run(), { inserted: 500 });
  expect((await run({}, PREVIEW)).preview).toEqual({ columns: ['k'], rows: [['1'], ['2']] });
  expect(text('reached')).toBe('100');
});

it.each([
  ['a field', { fields: [{ source: 'k', key: true }, { source: 'late' }] }],
  [
    'an expression',
    {
      fields: [
        { source: 'k', key: true },
        { target: 'same', type: 'text', expression: 'late' },
      ],
    },
  ],
  ['excludeColumns', { excludeColumns: ['late'] }],
])('reads on for a column that %s names', async (_what, spec) => {
  const { run, text } = withModules({ 'm.mjs': LONG });
  expect((await run(spec, PREVIEW)).preview?.rows).toHaveLength(2);
  expect(text('reached')).toBe('500');
});
