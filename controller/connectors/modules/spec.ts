import { z } from 'zod';
import { refinement } from '../../support/diagnostic.ts';
import { naming } from '../files/spec.ts';
import { optionDiagnostics } from './options.ts';

/** No part of it starts with a dot, and it has no colon, so that it is neither a path upwards nor a URL. */
export const moduleName = z
  .string()
  .max(200)
  .regex(
    /^@?\w[\w.-]*(\/\w[\w.-]*)*$/,
    "must name a file or a package inside the worker's --modules-dir, such as crm, crm.mjs or @acme/crm",
  );

export const moduleSource = z.strictObject({
  module: moduleName,
  options: z.record(z.string(), z.unknown()).superRefine(refinement(optionDiagnostics)).optional(),
  timeoutSeconds: z.number().positive().max(86_400).optional(),
  maxMemoryMb: z.int().min(128).max(65_536).optional(),
});
export type ModuleSpec = z.infer<typeof moduleSource>;

export const moduleTarget = moduleSource.extend({ naming });
