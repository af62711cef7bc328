import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../support/collections.ts';
import { branchesOf, propertiesOf, schemasIn, type JsonSchema } from './json-schema.ts';

/** The OpenAPI dialect of a CRD: no references, no types inside unions, and Go's regular expressions. */
export type Structural = Record<string, unknown>;

const HOLDS_VARIABLE = String.raw`\$\{`;
const IS_VARIABLE = String.raw`^\$\{[^{}]*\}$`;
const NOT_IN_GO = /\(\?<?[=!]|\\[1-9ku]|\{(\d*,)?\d{4,}/;
/** The only way to allow more than one type. Properties, items and limits still apply to a value that can have them. */
const ANY_TYPE = { 'x-kubernetes-preserve-unknown-fields': true };

/**
 * Accepts all that `root` does, and a variable in the place of any value, since those are filled in for each mesh after
 * the API server has stored the resource. Unions are merged. It sets no defaults, so the stored spec is the written one.
 */
export function structural(root: JsonSchema): Structural {
  function formsOf(schema: JsonSchema, above: readonly JsonSchema[]): JsonSchema[] {
    // Below the point where a definition contains itself, anything goes.
    if (above.includes(schema)) return [{}];
    const branches = branchesOf(schema, root);
    if (branches.length) return branches.flatMap((branch) => formsOf(branch, above));
    return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
  }

  function merge(schemas: readonly JsonSchema[], above: readonly JsonSchema[]): Structural {
    const forms = schemas.flatMap((schema) => formsOf(schema, above));
    const ofType = (...types: string[]): JsonSchema[] => forms.filter(({ type }) => types.includes(String(type)));
    const description = describe(schemas);
    if (forms.some(({ type }) => type === undefined)) return { description, ...ANY_TYPE, nullable: true };

    const inner = (parts: readonly JsonSchema[]): Structural | undefined =>
      parts.length ? merge(parts, [...above, ...forms]) : undefined;
    const texts = ofType('string');
    const numbers = ofType('integer', 'number');
    const lists = ofType('array');
    return {
      description,
      ...typeOf(forms),
      ...textRules(texts),
      minimum: shared(numbers, 'minimum'),
      maximum: shared(numbers, 'maximum'),
      minItems: shared(lists, 'minItems'),
      maxItems: shared(lists, 'maxItems'),
      items: inner(lists.flatMap(({ items }) => (typeof items === 'object' ? schemasIn(items) : [{}]))),
      ...mapRules(ofType('object'), inner),
    };
  }

  // A `spec` is always written out, so here the API server can refuse unknown fields itself.
  const { description, required, properties } = merge([root], []);
  return { description, type: 'object', required, properties };
}

function typeOf(forms: readonly JsonSchema[]): Structural {
  const only = (...types: string[]): boolean => forms.every(({ type }) => types.includes(String(type)));
  if (only('string')) return { type: 'string' };
  if (only('string', 'integer')) return { 'x-kubernetes-int-or-string': true };
  return { ...ANY_TYPE, nullable: forms.some(({ type }) => type === 'null') || undefined };
}

function textRules(texts: readonly JsonSchema[]): Structural {
  if (!texts.length) return { pattern: IS_VARIABLE };
  const choices = texts.flatMap(choicesOf).map((choice) => String(choice).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const patterns = texts.filter((text) => !choicesOf(text).length).map(({ pattern }) => pattern);
  const checkable = patterns.every((pattern) => pattern !== undefined && !NOT_IN_GO.test(pattern));
  const allowed = [...(choices.length ? [`^(${[...new Set(choices)].join('|')})$`] : []), ...new Set(patterns)];
  const maxLength = shared(texts, 'maxLength');
  return {
    pattern: checkable ? [...allowed, HOLDS_VARIABLE].join('|') : undefined,
    anyOf: maxLength === undefined ? undefined : [{ maxLength }, { pattern: HOLDS_VARIABLE }],
  };
}

function choicesOf(text: JsonSchema): unknown[] {
  return text.enum ?? (text.const === undefined ? [] : [text.const]);
}

/** A CRD takes `properties` or `additionalProperties`, and not both. */
function mapRules(
  maps: readonly JsonSchema[],
  inner: (parts: readonly JsonSchema[]) => Structural | undefined,
): Structural {
  const byName = [...groupBy(maps.flatMap(propertiesOf), ([name]) => name)];
  const values = maps.flatMap(({ additionalProperties }) => schemasIn(additionalProperties));
  if (!byName.length) return { additionalProperties: inner(values) };
  const required = maps[0]?.required?.filter((name) => maps.every((map) => map.required?.includes(name)));
  return {
    required: required?.length ? required : undefined,
    properties: Object.fromEntries(
      byName.map(([name, uses]) => [name, inner([...uses.map(([, schema]) => schema), ...values])]),
    ),
  };
}

function describe(schemas: readonly JsonSchema[]): string | undefined {
  const fallback = shared(schemas, 'default');
  const isTelling = fallback !== undefined && !['{}', '[]', '""'].includes(JSON.stringify(fallback));
  const text = schemas[0]?.description;
  return text && isTelling ? `${text} Default: ${JSON.stringify(fallback)}.` : text;
}

/** A keyword's value, if all the schemas agree on it. */
function shared([first, ...others]: readonly JsonSchema[], keyword: string): unknown {
  return others.every((other) => isDeepStrictEqual(other[keyword], first?.[keyword])) ? first?.[keyword] : undefined;
}
