import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { editorSchemaText } from '../../controller/schemas/editor.ts';
import { isRecord } from '../../controller/support/collections.ts';
import { at, board, items, schema, totals } from '../checking/project.ts';
import { ROOT } from '../support/cli.ts';
import { annotated, doc } from '../support/manifests.ts';

const shipped = readFileSync(join(ROOT, 'schemas/meshops.json'), 'utf8');
const ajv = new Ajv({ strictTypes: false, inlineRefs: false, code: { optimize: false } });
const validate = ajv.addKeyword('patternErrorMessage').compile(JSON.parse(shipped) as object);

const examples = ['manifests', 'templates/example'].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.yaml'))
    .flatMap((name) => parseAllDocuments(readFileSync(join(ROOT, folder, name), 'utf8').replace('PROJECT_NAME', 'a')))
    .map((document) => document.toJS() as { kind: string; spec: unknown }),
);

/** Copies of a value, each with a variable in one place. */
function withVariables(value: unknown): unknown[] {
  const at = (inner: unknown) => ['${name}', ...withVariables(inner)];
  if (Array.isArray(value))
    return value.flatMap((item, index) => at(item).map((one) => value.with(index, one) as unknown));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => at(inner).map((one) => ({ ...value, [key]: one })));
}

it('is up to date: if not, npm run generate', () => {
  expect(shipped === editorSchemaText()).toBe(true);
});

it('accepts the examples, also with a variable in the place of any value', () => {
  expect(new Set(examples.map(({ kind }) => kind)).size).toBe(9);
  const varied = examples
    .filter(({ kind }) => kind !== 'Project' && kind !== 'Test')
    .flatMap((one) => withVariables(one.spec).map((spec) => ({ ...one, spec })));
  expect([...examples, ...varied, items(), totals(), schema(), board].filter((one) => !validate(one))).toEqual([]);
});

it.each(
  Object.entries({
    'an unknown field': items({ sheduled: '' }),
    'an unknown choice': items({ mode: 'merge' }),
    'text for a number': items({ batchSize: 'many' }),
    "another type's config": totals({ type: 'Histogram' }),
    'an unknown column type': schema({ name: 'A', type: 'money' }),
    'a fault deep in a layout': doc('Dashboard', 'd', { layout: { type: 'row', children: [{ type: 'pie' }] } }),
    'an unknown kind': doc('Maping', 'a'),
    'no spec': { ...items(), spec: undefined },
    'a bad annotation': annotated(board, { prune: 'always' }),
    'a Test with an unknown field': doc('Test', 't', { expect: [{ ...at('a.B'), row: [] }] }),
  }),
)('refuses %s', (_, manifest) => {
  expect(validate(manifest)).toBe(false);
});

it('has hover help for every field', () => {
  const { allOf, ...rest } = JSON.parse(shipped) as Record<string, unknown>;
  const fields: [string, unknown][] = [];
  JSON.stringify(rest, (key, value: unknown) => {
    if (key === 'properties' && isRecord(value)) fields.push(...Object.entries(value));
    return value;
  });
  const defined = (field: unknown) =>
    isRecord(field) && isRecord(rest.definitions) && typeof field.$ref === 'string'
      ? rest.definitions[field.$ref.replace('#/definitions/', '')]
      : field;
  const bare = fields.filter(
    ([, field]) => !/"(description|not)":/.test(JSON.stringify(defined(field), ['description', 'not'])),
  );
  expect(fields.length).toBeGreaterThan(200);
  expect(bare.map(([name]) => name)).toEqual(['spec']);
});
