import type { Connector, ConnectorRun } from './connector.ts';
import { databeacon } from './databeacon/index.ts';
import { drivers } from './driver/index.ts';
import { files } from './files/index.ts';
import { modules } from './modules/index.ts';
import { mongodb } from './mongodb/index.ts';
import type { Source } from './source.ts';
import type { SourceSpec, TargetSpec } from './specs.ts';
import type { SqlSourceSpec, TableTargetSpec } from './table-specs.ts';
import type { DescribedTarget } from './target.ts';

export function openSource(run: ConnectorRun, spec: SourceSpec): Promise<Source> {
  if ('collection' in spec) return mongodb.openSource(run, spec);
  if ('module' in spec) return modules.openSource(run, spec);
  return 'file' in spec ? files.openSource(run, spec) : connectorFor(run, spec.connection).openSource(run, spec);
}

export function describeTarget(run: ConnectorRun, spec: TargetSpec): Promise<DescribedTarget> {
  if ('collection' in spec) return mongodb.describeTarget(run, spec);
  if ('module' in spec) return modules.describeTarget(run, spec);
  return 'file' in spec
    ? files.describeTarget(run, spec)
    : connectorFor(run, spec.connection).describeTarget(run, spec);
}

function connectorFor(run: ConnectorRun, connection: string): Connector<SqlSourceSpec, TableTargetSpec> {
  return run.sessions.opens(connection) ? drivers : databeacon;
}
