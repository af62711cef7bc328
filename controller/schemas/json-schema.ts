import { z } from 'zod';
import type { Kind } from '../kinds/kind.ts';
import { descriptionOf } from './descriptions/index.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** A property of a spec. The path starts with the kind, and passes through lists and maps without a step. */
export interface Field {
  path: string;
  schema: JsonSchema;
}

/** A kind's spec as it is written, with its variables filled in, as JSON Schema with descriptions. */
export function specSchema(kind: Kind): JsonSchema {
  const generated = z.toJSONSchema(kind.spec, {
    io: 'input',
    unrepresentable: 'any',
    // JSON Schema has no flags, and a pattern that lost its `i` would refuse good values.
    override({ zodSchema, jsonSchema }) {
      const checks = zodSchema._zod.def.checks?.map((check) => check._zod.def) ?? [];
      if (checks.some((check) => 'pattern' in check && check.pattern instanceof RegExp && check.pattern.flags !== ''))
        delete jsonSchema.pattern;
    },
  });
  const root = JSON.parse(JSON.stringify(generated)) as JsonSchema;
  for (const { path, schema } of fieldsOf(kind.name, root)) schema.description = descriptionOf(path);
  return { ...root, description: descriptionOf(kind.name) };
}

/** A definition that refers to itself is listed once. */
export function fieldsOf(kind: string, root: JsonSchema): Field[] {
  const seen = new Set<JsonSchema>();
  function below(schema: JsonSchema, path: string): Field[] {
    if (seen.size === seen.add(schema).size) return [];
    const own = propertiesOf(schema).map(([name, inner]) => ({ path: `${path}.${name}`, schema: inner }));
    const nested = [...branchesOf(schema, root), ...schemasIn(schema.items), ...schemasIn(schema.additionalProperties)];
    return [
      ...own.flatMap((field) => [field, ...below(field.schema, field.path)]),
      ...nested.flatMap((inner) => below(inner, path)),
    ];
  }
  return below(root, kind);
}

/** Leaves out the keys that are there only to be refused. */
export function propertiesOf({ properties = {} }: JsonSchema): [string, JsonSchema][] {
  return Object.entries(properties).flatMap(([name, inner]) =>
    typeof inner === 'object' && !inner.not ? [[name, inner] satisfies [string, JsonSchema]] : [],
  );
}

/** The members of a union, or what a reference points to. */
export function branchesOf({ $ref, oneOf, anyOf }: JsonSchema, root: JsonSchema): JsonSchema[] {
  if ($ref === undefined) return oneOf ?? anyOf ?? [];
  return schemasIn($ref === '#' ? root : root.$defs?.[$ref.replace('#/$defs/', '')]);
}

export function schemasIn(value: JsonSchema['items']): JsonSchema[] {
  return [value].flat().filter((one) => typeof one === 'object');
}
