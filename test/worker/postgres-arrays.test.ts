import { expect, it } from 'vitest';
import { cellIn, rulesOf } from '../../controller/connectors/column-values.ts';

/** The right sides are as PostgreSQL prints them. */
it.each([
  ['text[]', ['', 'null', 'a b', 'q"\\', null, '{x}', 'é,', 'a'], '{"","null","a b","q\\"\\\\",NULL,"{x}","é,",a}'],
  ['text[]', [true], '{true}'],
  ['boolean[]', [true, false, null], '{t,f,NULL}'],
  ['bigint[]', [[1], [2n ** 63n - 1n]], '{{1},{9223372036854775807}}'],
  ['integer[]', [], '{}'],
  ['integer[]', '[0:1]={1,2}', '[0:1]={1,2}'],
])('gives a column of %s a list as an array: %#', (declared, value, cell) => {
  const rules = rulesOf({ name: 'a', type: 'text', native: 'array', declared }, 'PostgreSQL');
  expect(cellIn(rules, value)).toBe(cell);
});
