import { z } from 'zod';
import { cellOfExtendedJson } from '../../rows/bson/json.ts';
import { BadValue } from '../../rows/value.ts';
import type { Condition } from '../../sql/where.ts';
import { isRecord } from '../../support/collections.ts';
import { refinement, type Diagnostic, type Path } from '../../support/diagnostic.ts';
import { isUnclearNumber } from '../../support/unclear-number.ts';

export const MONGODB = 'MongoDB';
export const ID = '_id';
/** There each Connection is a SQLite file. */
export const NO_STAND_IN =
  'dev and test have no stand-in for MongoDB. Try the Mapping on a server, with preview or run --local --dry-run';

const LONG_NUMBER = /^[1-9]\d{15,18}$/;
const TAKES_TEXT = /^\$(string|number|oid|binary|reg)/;

type Filter = Record<string, unknown>;
type Projection = Record<string, boolean | number>;

const documents = {
  connection: z.string(),
  collection: z
    .string()
    .max(235)
    .regex(/^(?!system\.)[^$]+$/, 'must have no $, and not begin with "system."'),
  filter: z.record(z.string(), z.unknown()).superRefine(refinement(filterDiagnostics)).optional(),
  projection: z
    .record(z.string().regex(/^[^$]+$/), z.unknown())
    .superRefine(refinement(projectionDiagnostics))
    .optional() as z.ZodOptional<z.ZodType<Projection>>,
};

export const collectionSource = z.strictObject(documents);
export type CollectionSpec = z.infer<typeof collectionSource>;

export const collectionTarget = z.strictObject({
  ...documents,
  create: z.boolean().optional(),
  transaction: z.boolean().optional(),
});
export type CollectionTargetSpec = z.infer<typeof collectionTarget>;

/** A filter is written in Extended JSON, with `$string` for text that could be taken for a number. */
export function filterCell(filter: unknown = {}): string {
  return cellOfExtendedJson(
    JSON.stringify(filter, (_name, value: unknown) =>
      isRecord(value) && '$string' in value ? String(value.$string) : value,
    ),
  );
}

/** Those tests of a filter that a table's `where` could make too. The filter may leave out more. */
export function conditionsOf(filter: Filter = {}): Condition[] {
  return Object.entries(filter).flatMap(([column, value]): Condition[] =>
    typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
      ? [{ column, op: '=', value }]
      : [],
  );
}

/** The top-level fields that a projection asks for. */
export function includedBy(projection: Projection = {}): string[] {
  return Object.keys(projection).flatMap((path) => (projection[path] ? path.split('.', 1) : []));
}

/** Whether the field comes whole through the projection. */
export function showsWhole(name: string, projection: Projection = {}): boolean {
  if (Object.hasOwn(projection, name)) return Boolean(projection[name]);
  if (Object.keys(projection).some((path) => path.startsWith(`${name}.`))) return false;
  return name === ID || !includedBy(projection).length;
}

/** In a manifest, 10.50 and "10.50" are both text. MongoDB would find no number equal to that, and say nothing. */
function unclearNumbers(value: unknown, path: Path): Diagnostic[] {
  if (typeof value === 'string' && (isUnclearNumber(value) || LONG_NUMBER.test(value))) {
    const number = Number.isSafeInteger(Math.trunc(Number(value)))
      ? String(Number(value))
      : `{ $numberDecimal: "${value}" }`;
    return [{ path, message: `could be a number or text. Write ${number} for the number, or { $string: "${value}" }` }];
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => unclearNumbers(item, [...path, index]));
  return Object.entries(isRecord(value) ? value : {}).flatMap(([name, inner]) =>
    TAKES_TEXT.test(name) ? [] : unclearNumbers(inner, [...path, name]),
  );
}

function filterDiagnostics(filter: Filter): (Diagnostic | string)[] {
  try {
    filterCell(filter);
    return unclearNumbers(filter, []);
  } catch (error) {
    if (error instanceof BadValue) return [error.message];
    throw error;
  }
}

function projectionDiagnostics(projection: Record<string, unknown>): string[] {
  if (!Object.values(projection).every((value) => typeof value === 'boolean' || value === 0 || value === 1))
    return ['takes 1 for a field that is read, and 0 for one that is not'];
  const others = Object.keys(projection).flatMap((path) => (path === ID ? [] : Boolean(projection[path])));
  return new Set(others).size > 1 ? [`cannot have both 1 and 0, except for ${ID}`] : [];
}
