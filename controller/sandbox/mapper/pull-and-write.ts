import { z } from 'zod';
import { action, type Action } from '../built-in-beacon.ts';
import { isNil, messageOf, needsRealMesh, orJson, positive, Row, Text, textOf } from '../values.ts';
import { isComplete, pages, request, upsert, type Call, type Endpoint, type Tally } from './databeacon-client.ts';

const Pull = z.object({
  SourceBeaconName: z.string().min(1),
  ConnectionHash: z.string().min(1),
  Entity: z.string().min(1),
  BatchSize: positive(500),
  FilterExpression: Text,
  SortField: Text,
});

export const pullRecords = (call: Call): Action =>
  action(Pull, async ({ SourceBeaconName, ConnectionHash, Entity, BatchSize, FilterExpression, SortField }) => {
    const source = { beacon: SourceBeaconName, connection: ConnectionHash, entity: Entity };
    const pulled: Row[][] = [];
    for await (const page of pages(call, source, BatchSize, FilterExpression, SortField || `ID${Entity}`)) {
      const { offset, path, reply, rows } = page;
      if (!rows)
        throw new Error(
          `PullRecords: source returned HTTP ${reply.Status} at offset ${offset} on [${path}]. Body: ${reply.Body.slice(0, 120)}`,
        );
      pulled.push(rows);
    }
    const records = pulled.flat();
    return { RecordCount: records.length, Result: JSON.stringify(records) };
  });

const Write = z.object({
  TargetBeaconName: Text,
  ConnectionHash: Text,
  Entity: Text,
  Records: orJson(z.array(Row)).optional().catch(undefined),
  Comprehension: z.unknown().optional(),
  BulkChunkSize: positive(500),
  ResetMode: Text,
  GUIDName: Text,
});

/** Never fails: missing input writes nothing, and rejected rows only raise `Errors`. */
export const writeRecords = (call: Call): Action =>
  action(Write, async ({ TargetBeaconName, ConnectionHash, Entity, Records, BulkChunkSize, ...settings }) => {
    if (settings.Comprehension) throw needsRealMesh('Writing a Comprehension');
    const target = { beacon: TargetBeaconName, connection: ConnectionHash, entity: Entity };
    const tally: Tally = { Written: 0, Errors: 0, ErrorLog: [] };
    if (!Records || !isComplete(target)) return { ...tally, EntitiesWritten: [] };

    // An object, as upstream has it: the last duplicate wins, and integer-like keys go first.
    const key = settings.GUIDName || `GUID${Entity}`;
    const rows = Object.values(Object.fromEntries(Records.map((row, at) => [textOf(row[key] || `record-${at}`), row])));
    for (let Chunk = 0; Chunk < rows.length; Chunk += BulkChunkSize)
      await upsert(call, target, rows.slice(Chunk, Chunk + BulkChunkSize), tally, { Entity, Chunk });

    const purged = settings.ResetMode === 'Replace' ? await purge(call, target, key, rows) : undefined;
    const { Written, Errors, ErrorLog } = tally;
    if (purged?.PurgeSkipped) ErrorLog.push({ Entity, PurgeSkipped: purged.PurgeSkipped });
    return {
      ...tally,
      ...purged,
      PurgeSkipped: purged?.PurgeSkipped && [Entity],
      EntitiesWritten: Written > 0 ? [Entity] : [],
      PerEntity: { [Entity]: { Written, Errors, ...(rows.length > 0 && purged) } },
    };
  });

interface Purged {
  OrphansDeleted: number;
  OrphanErrors: number;
  PurgeSkipped?: string;
}

/** Looks at the whole table, and goes ahead even when the upserts failed. Empty input purges nothing. */
async function purge(call: Call, target: Endpoint, key: string, rows: Row[]): Promise<Purged> {
  const purged = { OrphansDeleted: 0, OrphanErrors: 0 };
  const unkeyed = rows.filter((row) => isNil(row[key]) || row[key] === '').length;
  if (rows.length === 0) return purged;
  if (unkeyed > 0)
    return { ...purged, PurgeSkipped: `${unkeyed} of ${rows.length} records carry no value at '${key}'` };

  const existing: Row[] = [];
  try {
    for await (const page of pages(call, target, 500)) existing.push(...(page.rows ?? []));
  } catch (error) {
    return { ...purged, PurgeSkipped: `existing-rows fetch failed: ${messageOf(error)}` };
  }
  const kept = new Set(rows.map((row) => textOf(row[key])));
  for (const { [key]: guid, [`ID${target.entity}`]: id } of existing) {
    if (!guid || !id || kept.has(textOf(guid))) continue;
    const reply = await request(call, target, 'DELETE', `/${textOf(id)}`).catch(() => undefined);
    purged[reply && reply.Status < 400 ? 'OrphansDeleted' : 'OrphanErrors']++;
  }
  return purged;
}
