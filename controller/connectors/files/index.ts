import type { Connector } from '../connector.ts';
import { openFile } from './source.ts';
import type { FileSpec, FileTargetSpec } from './spec.ts';
import { openFileTarget } from './target.ts';

/** Files in the worker's own directory, in any of the formats that `formats.ts` lists. */
export const files: Connector<FileSpec, FileTargetSpec> = {
  openSource: openFile,
  describeTarget: (run, spec) =>
    Promise.resolve({ hasTypes: false, open: (fields) => openFileTarget(run, spec, fields) }),
};
