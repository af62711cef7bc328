import { z } from 'zod';
import { testSpec } from '../testing/test-spec.ts';
import { KINDS } from '../kinds/index.ts';
import type { Kind } from '../kinds/kind.ts';
import { API_VERSION, metadata, TEST_KIND } from '../kinds/metadata.ts';
import { isRecord } from '../support/collections.ts';
import { digest } from '../support/digest.ts';
import { EDITOR_DESCRIPTIONS } from './editor-descriptions.ts';
import { fieldsOf, specSchema, type JsonSchema } from './json-schema.ts';

/** The newest draft that the YAML language server knows. */
const DRAFT = 'http://json-schema.org/draft-07/schema#';
const HOLDS_VARIABLE = String.raw`\$\{`;
const IS_VARIABLE = String.raw`^\$\{[^{}]*\}$`;

const LONGEST_IN_PLACE = 400;

/** The text of `schemas/meshops.json`: one schema for every document, which chooses the spec by the kind. */
export function editorSchemaText(): string {
  const test = { name: TEST_KIND, spec: testSpec };
  const kinds = [...KINDS, test];
  const envelope = { apiVersion: z.literal(API_VERSION), kind: z.enum(kinds.map(({ name }) => name)), metadata };
  const head = ownSchema({ name: '', spec: z.strictObject({ ...envelope, spec: z.unknown().optional() }) });
  const specs = kinds.map((kind) => ({ kind, root: kind === test ? ownSchema(kind) : specSchema(kind) }));
  const schema = {
    ...forEditors(head, '', false),
    title: 'meshops manifest',
    allOf: specs.map(({ kind: { name, spec } }) => ({
      if: { properties: { kind: { const: name } }, required: ['kind'] },
      then: {
        properties: { spec: { $ref: `#/definitions/${name}` } },
        required: spec.safeParse({}).success ? undefined : ['spec'],
      },
    })),
    definitions: Object.fromEntries(
      specs.flatMap(({ kind: { name }, root }) => {
        // Variables are filled in for each mesh, and so in neither of these.
        const variables = name !== TEST_KIND && name !== 'Project';
        const own = Object.entries(root.$defs ?? {}).map(([key, inner]) => [`${name}.${key}`, inner] as const);
        return [[name, root] as const, ...own].map(([key, inner]) => [key, forEditors(inner, name, variables)]);
      }),
    ),
  };
  return `${JSON.stringify(withPartsShared(schema), null, 1)}\n`;
}

/** zod writes a part out wherever it is used. Here each long field is a definition, which makes the file far smaller. */
function withPartsShared(schema: object): unknown {
  const parts: Record<string, unknown> = {};
  const refer = ([name, field]: [string, unknown]): [string, unknown] => {
    if (JSON.stringify(field).length <= LONGEST_IN_PLACE) return [name, field];
    const key = `${name}-${digest(field, 6)}`;
    parts[key] = field;
    return [name, { $ref: `#/definitions/${key}` }];
  };
  const shortened = z
    .looseObject({ definitions: z.looseObject({}) })
    .parse(
      JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
        key === 'properties' && isRecord(value) ? Object.fromEntries(Object.entries(value).map(refer)) : value,
      ),
    );
  const { definitions, ...head } = shortened;
  return { $schema: DRAFT, ...head, definitions: { ...definitions, ...parts } };
}

function ownSchema(kind: Kind): JsonSchema {
  const root = specSchema(kind);
  for (const { path, schema } of fieldsOf(kind.name, root))
    schema.description = EDITOR_DESCRIPTIONS[path.replace(/^\./, '')];
  return { ...root, description: EDITOR_DESCRIPTIONS[kind.name] };
}

/** In draft 7, and if `variables`, with room for one in the place of any value below the schema. */
function forEditors(schema: JsonSchema, kind: string, variables: boolean): JsonSchema {
  const { $schema, $defs, $ref, oneOf, anyOf = oneOf, properties, items, additionalProperties, ...rest } = schema;
  const same = (inner: JsonSchema): JsonSchema => forEditors(inner, kind, variables);
  const below = (inner: JsonSchema | boolean): JsonSchema | boolean =>
    typeof inner === 'boolean' || inner.not ? inner : variables ? orVariable(same(inner)) : same(inner);
  // Draft 7 ignores what stands beside a reference. And a variable can fit several forms, so one of is any of.
  const forms = $ref ? [{ $ref: `#/definitions/${kind}${$ref.replace(/^#/, '').replace('/$defs/', '.')}` }] : undefined;
  return {
    ...rest,
    anyOf: forms ?? anyOf?.map(same),
    properties: properties && Object.fromEntries(Object.entries(properties).map(([name, one]) => [name, below(one)])),
    items: Array.isArray(items) || items === undefined ? items : below(items),
    additionalProperties: additionalProperties === undefined ? undefined : below(additionalProperties),
  };
}

/** A wider type, where that will do, as an editor explains a fault in one form better than in a choice of two. */
function orVariable(schema: JsonSchema): JsonSchema {
  const { description, default: fallback, ...form } = schema;
  const types = [form.type ?? []].flat();
  const isChoice = form.enum ?? form.const !== undefined;
  if (form.anyOf ?? isChoice) {
    const variable = { type: 'string', pattern: HOLDS_VARIABLE } as const;
    return { description, default: fallback, anyOf: [...(form.anyOf ?? [form]), variable] };
  }
  if (types.includes('string')) return { ...schema, pattern: form.pattern && `${form.pattern}|${HOLDS_VARIABLE}` };
  if (!types.length) return schema;
  const patternErrorMessage = `Expected ${types.join(' or ')}, or a \${variable}.`;
  return { ...schema, type: [...types, 'string'], pattern: IS_VARIABLE, patternErrorMessage };
}
