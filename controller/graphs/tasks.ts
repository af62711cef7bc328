import { valueOf, type Flow, type Output, type Task } from './flow.ts';
import type { Job, JobTable } from './job.ts';

type Settings = Record<string, unknown>;

/** In a regular expression, a string of JSON. */
export const JSON_STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;

export function queryTask(flow: Flow, name: string, { connectionId, beacon }: JobTable, SQL: string): Task {
  return flow.task(name, 'beacon-databeaconaccess-querytable', {
    IDBeaconConnection: connectionId,
    SQL,
    AffinityKey: beacon,
  });
}

/** Makes the table's endpoint write to the database that queries read, as `bindEndpoint` does for a worker. */
export function bindEndpointTasks(flow: Flow, { connectionId, table, beacon }: JobTable): void {
  const settings = { IDBeaconConnection: connectionId, TableName: table, AffinityKey: beacon };
  flow.task('unbind', 'beacon-databeaconmanagement-disableendpoint', settings);
  flow.task('bind', 'beacon-databeaconmanagement-enableendpoint', settings);
}

/** Upserts rows. It never fails, so its counts have to be checked. */
export function writeTask(flow: Flow, job: Job, name: string, rows: Output, settings?: Settings): Task {
  return flow.task(name, 'beacon-datamapperrecords-writerecords', {
    Records: valueOf(rows),
    TargetBeaconName: job.target.beacon,
    ConnectionHash: job.target.slug,
    Entity: job.target.table,
    GUIDName: job.guidColumn,
    Concurrency: job.concurrency,
    // A caller's session reaches the databeacon this way, as it does in the Data Mapper's own graphs.
    Session: '{~D:Record.Operation.Session~}',
    AffinityKey: job.mapper,
    ...settings,
  });
}

/** An action of the Data Mapper that turns rows into rows. */
export function transformTask(
  flow: Flow,
  job: Job,
  name: string,
  action: string,
  rows: Output,
  config: Settings,
): Task {
  return flow.task(name, `beacon-datamappertransform-${action}`, {
    Records: valueOf(rows),
    OperationConfiguration: { GUIDName: job.guidColumn, ...config },
    AffinityKey: job.mapper,
  });
}

export function joinTask(
  flow: Flow,
  job: Job,
  name: string,
  [source, related]: [Output, Output?],
  config: Settings,
): Task {
  return flow.task(name, 'beacon-datamappertransform-intersectrecords', {
    SourceRecords: valueOf(source),
    RelatedRecords: related ? valueOf(related) : [],
    OperationConfiguration: config,
    AffinityKey: job.mapper,
  });
}

export function replace(flow: Flow, name: string, text: Output, SearchString: string, ReplaceString: string): Output {
  const settings = { InputString: valueOf(text), SearchString, ReplaceString, UseRegex: true };
  return flow.task(name, 'replace-string', settings)('ReplacedString');
}

/** Gives what the first match of a pattern captures, in at most two groups, or empty text. */
export function find(flow: Flow, name: string, text: Output, pattern: string, groups: '$1' | '$1$2' = '$1'): Output {
  return replace(flow, name, text, `^(?:[^]*?(?:${pattern}))?[^]*`, groups);
}
