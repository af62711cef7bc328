import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { KINDS } from '../../controller/kinds/index.ts';
import { crdFiles } from '../../controller/schemas/crd.ts';
import { descriptionKey, DESCRIPTIONS } from '../../controller/schemas/descriptions/index.ts';
import { fieldsOf, specSchema } from '../../controller/schemas/json-schema.ts';
import { structural } from '../../controller/schemas/structural.ts';
import { ROOT } from '../support/cli.ts';

const paths = KINDS.flatMap((kind) => [kind.name, ...fieldsOf(kind.name, specSchema(kind)).map(({ path }) => path)]);

test('crds/ is what `npm run generate` writes', () => {
  const folder = join(ROOT, 'crds');
  const committed = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
  expect(Object.fromEntries(committed)).toEqual(Object.fromEntries(crdFiles()));
});

test('every kind and field has a description in controller/schemas/descriptions/', () => {
  expect([...new Set(paths.filter((path) => !descriptionKey(path)))]).toEqual([]);
});

test('every description belongs to a kind or a field', () => {
  const used = new Set(paths.map(descriptionKey));
  expect(Object.keys(DESCRIPTIONS).filter((key) => !used.has(key))).toEqual([]);
});

function crdField(field: z.ZodType) {
  const { properties } = structural(specSchema({ name: 'Sample', spec: z.strictObject({ field }) }));
  return z.object({ field: z.looseObject({ pattern: z.string().optional() }) }).parse(properties).field;
}

test.each([
  ['a choice', z.enum(['a.b', '(']), ['a.b', '(', '${x}', 'a${x}'], ['axb', 'a.bc', '']],
  ['a pattern', z.string().regex(/^a+$/), ['aa', 'b-${x}'], ['b']],
  ['a union', z.union([z.literal('*'), z.string().regex(/^a$/)]), ['*', 'a'], ['b']],
  ['a number', z.number(), ['${x}'], ['1', 'a${x}']],
])('text in the place of %s must fit it, or use a variable', (_name, field, good, bad) => {
  const pattern = new RegExp(String(crdField(field).pattern));
  expect([...good, ...bad].filter((text) => pattern.test(text))).toEqual(good);
});

test.each([/^a$/i, /^(?!b)/, /^(a)\1$/, /^a{1,2000}$/])(
  '%s, which Go would misread, is left to the controller',
  (re) => {
    expect(crdField(z.string().regex(re)).pattern).toBeUndefined();
  },
);

test('a union requires only what all its members require, and keeps only the limits that they share', () => {
  const member = (max: number) => z.strictObject({ size: z.int().min(1).max(max) });
  expect(crdField(z.union([member(5).extend({ only: z.string() }), member(9)]))).toMatchObject({
    required: ['size'],
    properties: { size: { minimum: 1, maximum: undefined }, only: { type: 'string' } },
  });
});
