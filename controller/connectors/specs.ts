import { z } from 'zod';
import { querySource, tableSource, tableTarget } from './databeacon/spec.ts';
import { fileSource, fileTarget } from './files/spec.ts';

export const sourceSpec = z.xor([tableSource, querySource, fileSource]);
export type SourceSpec = z.infer<typeof sourceSpec>;

export const targetSpec = z.xor([tableTarget, fileTarget]);
export type TargetSpec = z.infer<typeof targetSpec>;
