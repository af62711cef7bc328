import { z } from 'zod';
import { vars } from './fields.ts';
import { kind } from './kind.ts';
import { selector } from './selector.ts';

const spec = z.strictObject({
  vars: vars.default({}),
  overlays: z.array(z.strictObject({ meshSelector: selector, vars })).default([]),
  prune: z
    .strictObject({
      enabled: z.boolean().default(true),
      maxPercent: z.number().min(0).max(100).default(30),
      approved: z.array(z.string()).default([]),
    })
    .prefault({}),
  drift: z.enum(['correct', 'report']).default('correct'),
});

export type ProjectSpec = z.infer<typeof spec>;

export const projectKind = kind({ name: 'Project', spec });
