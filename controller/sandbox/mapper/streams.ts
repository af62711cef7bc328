import { z } from 'zod';
import { action, type Action } from '../built-in-beacon.ts';
import { slugOf } from '../databeacon/connections.ts';
import { parseFilter } from '../databeacon/filter.ts';
import { JOIN_CURSOR } from '../databeacon/push-down.ts';
import { fillColumns, loneToken, render } from '../template.ts';
import { mapValues, messageOf, needsRealMesh, orJson, positive, Row, Text } from '../values.ts';
import { isComplete, pages, upsert, type Call, type Endpoint, type Tally } from './databeacon-client.ts';

// These actions read and write in one step. Missing settings, and most failures, end as a success with few rows.

const Config = z.looseObject({ GUIDTemplate: Text, Projection: Row.optional() });

const Stream = z.object({
  SourceBeaconName: Text,
  TargetBeaconName: Text,
  TargetConnectionHash: Text,
  TargetEntity: Text,
  GUIDName: Text,
  BatchSize: positive(500),
  OperationConfiguration: orJson(Config).catch({ GUIDTemplate: '' }),
});
type Stream = z.infer<typeof Stream>;
type Totals = Tally & { Pulled: number };

const noTotals = (): Totals => ({ Pulled: 0, Written: 0, Errors: 0, ErrorLog: [] });

function targetOf(settings: Stream): Endpoint {
  return {
    beacon: settings.TargetBeaconName,
    connection: settings.TargetConnectionHash,
    entity: settings.TargetEntity,
  };
}

async function write(call: Call, settings: Stream, rows: Row[], totals: Totals): Promise<void> {
  if (rows.length > 0) await upsert(call, targetOf(settings), rows, totals, { Offset: totals.Pulled });
  totals.Pulled += rows.length;
}

const Clone = Stream.extend({
  SourceConnectionHash: Text,
  SourceEntity: Text,
  SortField: z.string().optional(),
  FilterExpression: Text,
});

/** A read that fails is taken for the end of the data. */
export const cloneStream = (call: Call): Action =>
  action(Clone, async (settings) => {
    const { SourceBeaconName: beacon, SourceConnectionHash: connection, SourceEntity: entity, GUIDName } = settings;
    const { Projection, GUIDTemplate, ChunkSize } = settings.OperationConfiguration;
    if (ChunkSize) throw needsRealMesh('ChunkSize');
    const source = { beacon, connection, entity };
    const totals = noTotals();
    if (!isComplete(source) || !isComplete(targetOf(settings))) return { ...totals };

    const project = (row: Row): Row => ({
      ...(Projection ? mapValues(Projection, (template) => cloned(template, row)) : row),
      ...(GUIDTemplate && GUIDName && { [GUIDName]: render(GUIDTemplate, row) }),
    });
    const reader = pages(
      call,
      source,
      settings.BatchSize,
      settings.FilterExpression,
      settings.SortField ?? `ID${entity}`,
    );
    for (;;) {
      const page = await reader.next().catch(() => undefined);
      if (!page || page.done) return { ...totals };
      await write(call, settings, (page.value.rows ?? []).map(project), totals);
    }
  });

/** A lone token or a bare column name keeps the value's type. */
function cloned(template: unknown, row: Row): unknown {
  if (typeof template !== 'string') return template;
  const token = loneToken(template);
  if (token?.scope === 'Record') return row[token.column];
  return Object.hasOwn(row, template) ? row[template] : render(template, row);
}

const PushDown = Stream.extend({ SourceConnection: Text, SourceTable: Text });
type PushDown = z.infer<typeof PushDown>;

const Listed = z.object({ Connections: z.array(z.object({ IDBeaconConnection: z.number(), Name: Text })).catch([]) });
const Queried = z.object({ Rows: z.array(Row).catch([]), SQL: Text });

const isAddressed = (settings: PushDown): boolean =>
  isComplete(targetOf(settings)) &&
  [settings.SourceBeaconName, settings.SourceConnection, settings.SourceTable, settings.GUIDName].every(Boolean);

async function connectionId(call: Call, { SourceBeaconName, SourceConnection }: PushDown): Promise<number | undefined> {
  const { Connections } = Listed.parse(await call(SourceBeaconName, 'DataBeaconAccess:ListConnections', {}));
  return Connections.find(({ Name }) => [Name, slugOf(Name)].includes(SourceConnection))?.IDBeaconConnection;
}

const withGuid = ({ GUIDName, OperationConfiguration: { GUIDTemplate } }: Stream, row: Row): Row =>
  GUIDTemplate ? { ...row, [GUIDName]: fillColumns(GUIDTemplate, { Record: row }) } : row;

const queryFailed = (totals: Totals, Phase: string, error: unknown): Row => ({
  ...totals,
  Errors: totals.Errors + 1,
  ErrorLog: [...totals.ErrorLog, { Phase, Error: messageOf(error) }],
});

export const aggregateStream = (call: Call): Action =>
  action(PushDown.extend({ FilterExpression: Text }), async (settings) => {
    const { GroupBy, Aggregates, OrderBy, Filter: structured } = settings.OperationConfiguration;
    const Filter = filterTerms(settings.FilterExpression, structured);
    const totals = noTotals();
    if (!isAddressed(settings) || !Array.isArray(Aggregates) || Aggregates.length === 0) return { ...totals };
    const IDBeaconConnection = await connectionId(call, settings).catch(() => undefined);
    if (!IDBeaconConnection) return { ...totals, ErrorLog: [{ Phase: 'ListConnections', Error: 'no match' }] };

    const AggregateSpec = { Table: settings.SourceTable, GroupBy, Aggregates, OrderBy, Filter };
    try {
      const outputs = await call(settings.SourceBeaconName, 'DataBeaconAccess:Aggregate', {
        IDBeaconConnection,
        AggregateSpec,
      });
      const { Rows, SQL } = Queried.parse(outputs);
      const rows = Rows.map((row) => withGuid(settings, row));
      while (rows.length > 0) await write(call, settings, rows.splice(0, settings.BatchSize), totals);
      return { ...totals, SourceSQL: SQL, FilterTerms: Filter?.length ?? 0 };
    } catch (error) {
      return queryFailed(totals, 'Aggregate', error);
    }
  });

function filterTerms(expression: string, structured: unknown): unknown[] | undefined {
  if (!expression) return Array.isArray(structured) ? structured : undefined;
  if (Array.isArray(structured))
    throw new Error('AggregateStream: supply either FilterExpression or OperationConfiguration.Filter, not both.');
  const { terms } = parseFilter(expression);
  if (terms.length * 4 !== expression.split('~').length)
    throw new Error(`AggregateStream: FilterExpression "${expression}" cannot be pushed into the source query.`);
  return terms;
}

export const joinStream = (call: Call): Action =>
  action(PushDown.extend({ RelatedTable: Text }), async (settings) => {
    const { SourceBeaconName: beacon, SourceTable: Table, RelatedTable, BatchSize: Limit } = settings;
    const { JoinOn, Projection, OrderBy } = settings.OperationConfiguration;
    const totals = noTotals();
    if (!isAddressed(settings) || !RelatedTable || !JoinOn || !OrderBy) return { ...totals };
    const IDBeaconConnection = await connectionId(call, settings);
    if (!IDBeaconConnection)
      throw new Error(`JoinStream: source connection [${settings.SourceConnection}] not found on beacon [${beacon}].`);

    try {
      for (let AfterValue: unknown; ;) {
        const JoinSpec = { Table, RelatedTable, JoinOn, Projection, OrderBy, Limit, AfterValue };
        const { Rows } = Queried.parse(await call(beacon, 'DataBeaconAccess:Join', { IDBeaconConnection, JoinSpec }));
        AfterValue = Rows.at(-1)?.[JOIN_CURSOR];
        const rows = Rows.map((row) => withGuid(settings, { ...row, [JOIN_CURSOR]: undefined }));
        await write(call, settings, rows, totals);
        if (rows.length < Limit) return { ...totals };
      }
    } catch (error) {
      return queryFailed(totals, 'Join', error);
    }
  });
