import { z } from 'zod';
import { parseJson } from '../../mesh/http.ts';
import { movingColumnsOf } from '../../mesh/objects/config-tables.ts';
import { isRecord } from '../../support/collections.ts';
import type { Remark } from '../drafts.ts';
import { listPaths, withoutUnknown } from '../unknown-keys.ts';

export const text = z.string().default('');

/** The Data Mapper stores these as JSON text, and takes and gives them either way. */
export function json<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === 'string' ? value && (parseJson(value) ?? value) : value), schema);
}

export const settings = json(z.record(z.string(), z.unknown()));

export const movingColumns = movingColumnsOf(text);

/** Leaves out what the kind's schema has no place for. The Data Mapper reads none of that either. */
export function withoutIgnored(schema: z.ZodType, value: unknown, remark: Remark): Record<string, unknown> {
  const { kept, dropped } = withoutUnknown(schema, value);
  if (dropped.length) remark(`dropped ${listPaths(dropped)}, which the Data Mapper ignores here`);
  return isRecord(kept) ? kept : {};
}

/** A field that would only repeat its default is left out. */
export function unless<T>(usual: T, value: T): T | undefined {
  return value === usual || value === '' ? undefined : value;
}

/** Where templates are rendered, the Data Mapper writes a number or a boolean as empty text. */
export function renderedTemplates(templates: unknown, remark: Remark): unknown {
  if (!isRecord(templates)) return templates;
  const constants = Object.keys(templates).filter((column) => /^(number|boolean)$/.test(typeof templates[column]));
  if (constants.length)
    remark(`${constants.join(', ')}: now "", which is what the Data Mapper writes for a constant that is not text`);
  return { ...templates, ...Object.fromEntries(constants.map((column) => [column, ''])) };
}
