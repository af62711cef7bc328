/** Fields that the sandbox leaves out, or fills in differently. */
const UNCOMPARED = [
  // Diagnostics of runs and of work items.
  ...['Log', 'EventLog', 'TimingSummary', 'TaskManifests', 'StagingPath', 'ElapsedMs'],
  ...['IDBeaconWorkItemEvent', 'RunID', 'Payload'],
  // A beacon's host, and a user's profile.
  ...['SessionID', 'Contexts', 'BindAddresses', 'HostID', 'SharedMounts', 'UserRecord'],
  // What Meadow adds to an error, and the SQL behind EnsureSchema.
  ...['Code', 'Stack', 'Query', 'QueryParameters', 'RebuiltQueryString', 'Record'],
  ...['MigrationStatements', 'SkippedDestructive', 'Notes'],
];

const VOLATILE: [RegExp, string][] = [
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+Z)?/g, '<time>'],
  [/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|__mdsd_\w+/g, '<guid>'],
  [/\d{13}(-\d+)?/g, '<stamp>'],
  [/(OPR-|SQLite parameter )\d+/g, '$1<n>'],
  [/^[^]*<pre>(.*)<\/pre>[^]*$/g, '$1'],
];

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** A reply without its ids and times, and with JSON text opened up. */
export function comparable(value: unknown, ignored: string[]): unknown {
  if (typeof value === 'string') {
    if (/^(\{["}]|\[[{\]])/.test(value)) return comparable(JSON.parse(value), ignored);
    return VOLATILE.reduce((text, [pattern, mask]) => text.replace(pattern, mask), value);
  }
  if (Array.isArray(value)) return value.map((item) => comparable(item, ignored));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([key]) => !UNCOMPARED.includes(key) && !ignored.includes(key));
  return Object.fromEntries(
    entries.map(([key, item]) => [key, comparable(key === 'Headers' ? meadowHeaders(item) : item, ignored)]),
  );
}

const meadowHeaders = (headers: unknown) =>
  Object.fromEntries(Object.entries(isObject(headers) ? headers : {}).filter(([name]) => name.startsWith('x-meadow-')));

/** Keys and types alone, and a list by its first item. */
export function shapeOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, 1).map(shapeOf);
  if (!isObject(value)) return typeof value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shapeOf(item)]));
}
