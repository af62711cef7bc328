import { CronTime } from 'cron';
import { z } from 'zod';
import { identifier } from '../mesh/names.ts';
import { refinement } from '../support/diagnostic.ts';
import { milliseconds } from '../support/duration.ts';
import { messageOf } from '../support/redact.ts';
import { selector } from './selector.ts';

export const serviceUrl = z
  .string()
  .superRefine(
    refinement((text) => {
      const url = URL.parse(text);
      if (!url || !/^https?:$/.test(url.protocol)) return ['must be a URL that starts with http:// or https://'];
      return url.username || url.password || url.search || url.hash
        ? ['cannot hold credentials, a query or a fragment']
        : [];
    }),
  )
  .overwrite((text) => URL.parse(text)?.href.replace(/\/+$/, '') ?? text);

export const beaconName = z.string().regex(/^\w[\w .:@-]{0,199}$/, 'must be letters, digits, spaces and "_-.:@"');

export const vars = z.record(
  z.string().regex(/^[A-Za-z_][\w-]*$/, 'a variable is named with letters, digits, "_" and "-"'),
  z.unknown(),
);

export const tableReference = z.strictObject({ connection: z.string(), table: identifier });
export type TableReference = z.infer<typeof tableReference>;

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const timeZone = z.string().refine(isTimeZone, 'must be a time zone, such as Europe/Berlin');

export const title = z.string().min(1).max(200);

/** The Data Mapper looks rows up by these in a URL filter, which has no escapes. */
const rowName = z.string().regex(/^[^~/*%?#]*$/, 'cannot hold any of ~ / * % ? #');

export const placed = { meshSelector: selector.optional() };

export const listed = { scope: rowName.max(200).default(''), title: title.optional() };

export const rowHash = rowName.min(1).max(200).optional();

const cronDiagnostics = new Map<string, string[]>();

/** The hub takes any text as a schedule, and only logs that it will never run. */
function checkCron(text: string): string[] {
  try {
    if (text !== '') new CronTime(text).sendAt();
    return [];
  } catch (error) {
    const cause = /8 years/.test(messageOf(error)) ? 'it never comes round' : messageOf(error);
    return [`"${text}" is not a usable cron expression of 5 or 6 fields: ${cause}`];
  }
}

export const cron = z
  .string()
  .max(200)
  .superRefine(
    refinement((text) => cronDiagnostics.get(text) ?? cronDiagnostics.set(text, checkCron(text)).get(text) ?? []),
  );

const freshness = z
  .string()
  .refine((text) => text === 'off' || milliseconds(text) > 0, 'must be a duration, such as 90s, 10m, 2h or 1d, or off');

/** The fields of everything that can be run. */
export const runnable = {
  ...placed,
  title: title.optional(),
  description: z.string().max(10_000).default(''),
  schedule: cron.optional(),
  freshness: freshness.optional(),
  suspend: z.boolean().default(false),
  dependsOn: z.array(z.string()).default([]),
};
export type Runnable = z.infer<z.ZodObject<typeof runnable>>;

/** In `dependsOn` and `steps`, a bare name is an Operation's. */
export function runnableId(reference: string): string {
  return reference.includes('/') ? reference : `Operation/${reference}`;
}
