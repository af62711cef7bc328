import { z } from 'zod';
import { refinement } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';

export const API_VERSION = 'meshops.dev/v1';

/** The one kind of document that is no resource: only `meshops test` acts on it. */
export const TEST_KIND = 'Test';

export const resourceName = z
  .string()
  .max(100)
  .regex(/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/, 'must be lower-case letters, digits, "-" and ".", as in Kubernetes');

const ownAnnotations = {
  'meshops.dev/adopt': z.literal(['true', 'false', true, false]).optional(),
  'meshops.dev/prune': z.literal('never').optional(),
  'meshops.dev/drift': z.enum(['correct', 'report']).optional(),
  'meshops.dev/reconcile': z.literal('paused').optional(),
  'meshops.dev/moved-from': resourceName.optional(),
  'meshops.dev/config-applied': z.string().optional(),
};

const annotations = z.looseObject(ownAnnotations).superRefine(
  refinement((all) =>
    Object.keys(all)
      .filter((key) => /^meshops\b/.test(key) && !(key in ownAnnotations))
      .map((key) => ({ path: [key], message: `unknown annotation.${suggest(key, Object.keys(ownAnnotations))}` })),
  ),
);

export const labels = z.record(z.string(), z.string());

export const metadata = z.strictObject({
  name: resourceName,
  namespace: z.string().optional(),
  labels: labels.default({}),
  annotations: annotations.default({}),
});

export type Metadata = z.infer<typeof metadata>;
