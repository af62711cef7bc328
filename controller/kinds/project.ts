import { z } from 'zod';
import { binds } from '../sql/query.ts';
import type { Diagnostic } from '../support/diagnostic.ts';
import { duration } from '../support/duration-schema.ts';
import { suggest } from '../support/suggest.ts';
import { cron, placed, runnableId, timeZone, vars } from './fields.ts';
import { kind } from './kind.ts';
import { selector } from './selector.ts';

const wave = z.strictObject({
  ...placed,
  name: z.string().min(1).max(63),
  canaries: z.array(z.string()).default([]),
  soak: duration.default('0s'),
  timeout: duration.default('10m'),
});

export type Wave = z.infer<typeof wave>;

/** The meshes that no wave selects. */
export const LAST_WAVE = wave.parse({ name: 'last' });

const window = z.strictObject({
  ...placed,
  type: z.enum(['allow', 'deny']),
  schedule: cron.min(1),
  duration,
  timezone: timeZone.default('UTC'),
});

const spec = z.strictObject({
  vars: vars.default({}),
  binds: binds.optional(),
  overlays: z.array(z.strictObject({ meshSelector: selector, vars })).default([]),
  prune: z
    .strictObject({
      enabled: z.boolean().default(true),
      maxPercent: z.number().min(0).max(100).default(30),
      approved: z.array(z.string()).default([]),
    })
    .prefault({}),
  drift: z.enum(['correct', 'report']).default('correct'),
  rollout: z.array(wave).default([]),
  windows: z.array(window).default([]),
});

export type ProjectSpec = z.infer<typeof spec>;

export const projectKind = kind({ name: 'Project', spec, infrastructure: true });

/** What can be kept of a faulty spec, so that the resources which use its variables are not blamed too. */
export function variablesOnly(written: unknown): ProjectSpec {
  return spec.parse(spec.pick({ vars: true, overlays: true }).strip().safeParse(written).data ?? {});
}

/** The canaries that are not among the resources that can be run. */
export function canaryDiagnostics({ rollout }: ProjectSpec, runnable: readonly string[]): Diagnostic[] {
  return rollout.flatMap(({ canaries }, wave) =>
    canaries.map(runnableId).flatMap((id, index) => {
      const message = `there is no ${id} to run.${suggest(id, runnable)}`;
      return runnable.includes(id) ? [] : [{ path: ['spec', 'rollout', wave, 'canaries', index], message, lacks: id }];
    }),
  );
}
