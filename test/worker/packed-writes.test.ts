import { expect, it } from 'vitest';
import { parseWrite, writeText } from '../../controller/connectors/target.ts';

it('gives back each cell of a spooled write as the text that it was', () => {
  for (const text of ['0', '7', '007', '-0', '1.0', '1e3', '9999999999', '9007199254740993', '1\n', ' 1', '']) {
    const write = { key: 'k=1', id: text, cells: { a: text, b: null, ['__proto__']: text } };
    expect(JSON.stringify(parseWrite(writeText(write)))).toBe(JSON.stringify(write));
  }
});
