import { encodeFilter, sortColumns } from './filter.ts';
import { valueOf, type Flow, type Output, type Task } from './flow.ts';
import { IDENTIFIER, type Job, type JobTable } from './job.ts';

export const DAMAGE = '\uFFFD';

// A caller's session reaches the databeacons this way, as it does in the Data Mapper's own graphs.
const Session = '{~D:Record.Operation.Session~}';

type Settings = Record<string, unknown>;

/** An action of the Data Mapper that reads or writes a table. */
export function recordsTask(flow: Flow, { mapper }: Job, name: string, action: string, settings: Settings): Task {
  return flow.task(name, `beacon-datamapperrecords-${action}`, { ...settings, Session, AffinityKey: mapper });
}

/** An action of the Data Mapper that turns rows into rows. */
export function transformTask(flow: Flow, { mapper }: Job, name: string, action: string, settings: Settings): Task {
  return flow.task(name, `beacon-datamappertransform-${action}`, { ...settings, AffinityKey: mapper });
}

/** The usual shape of a transform: the rows of an earlier task, and a config that names the GUID column. */
export function transform(flow: Flow, job: Job, name: string, action: string, rows: Task, config: Settings): Task {
  return transformTask(flow, job, name, action, {
    Records: valueOf(rows('Result')),
    OperationConfiguration: { GUIDName: job.guidColumn, ...config },
  });
}

/** Pages are taken by offset, so their order has to be total: the key breaks ties, or failing that every column. */
export function sortField({ key, columns = [] }: JobTable, first: readonly string[] = []): string {
  const tieBreakers = key.length ? key : columns.filter(({ type }) => type !== 'json').map(({ name }) => name);
  return [...new Set([...first, ...tieBreakers])].filter((column) => IDENTIFIER.test(column)).join(',');
}

/** The settings with which an action pages through the source's endpoint. */
export function paging({ source, config }: Job): Settings {
  return {
    BatchSize: config.BatchSize,
    FilterExpression: encodeFilter(config.FilterExpression),
    SortField: sortField(source, sortColumns(config)),
  };
}

/** The number of rows at an endpoint. When the beacon does not give one, the output is text that fails any comparison. */
export function countRows(flow: Flow, name: string, { beacon, slug, table }: JobTable, filter?: string): Output {
  const Path = `/1.0/${slug}/${table}s/Count${filter ? `/FilteredTo/${String(encodeFilter(filter))}` : ''}`;
  const reply = flow.task(`count-${name}`, 'beacon-meadowproxy-request', {
    Method: 'GET',
    Path,
    Session,
    AffinityKey: beacon,
  });
  return replace(flow, `${name}-count`, reply('Body'), '^\\{"Count":"?(\\d+)"?\\}$', '$1')('ReplacedString');
}

export function replace(flow: Flow, name: string, text: Output, SearchString: string, ReplaceString: string): Task {
  return flow.task(name, 'replace-string', { InputString: valueOf(text), SearchString, ReplaceString, UseRegex: true });
}
