import type { Connector, ConnectorRun } from '../connector.ts';
import type { UntypedTarget } from '../target.ts';
import { confined } from './confine.ts';
import { formatOf } from './formats.ts';
import { LOADERS } from './loaders.ts';
import { openFile } from './source.ts';
import type { FileSpec, FileTargetSpec } from './spec.ts';
import { openTableTarget } from './table-target.ts';
import { settledVersion } from './version.ts';

/** Files in the worker's own directory, in any of the formats that `formats.ts` lists. */
export const files: Connector<FileSpec, FileTargetSpec> = { openSource: openFile, describeTarget };

async function describeTarget(run: ConnectorRun, spec: FileTargetSpec): Promise<UntypedTarget> {
  const format = formatOf(spec);
  const path = await confined(run.context.filesDir, spec.file);
  const version = await settledVersion(path, spec, { deleting: false, progress: (message) => run.progress(message) });
  const file = { path, version, spec };
  if (format.holds === 'records') return (await LOADERS[format.name]()).describeTarget(run, file);
  return { hasTypes: false, open: (fields) => openTableTarget(run, format, file, fields) };
}
