import { z } from 'zod';
import { refinement } from '../../support/flaw.ts';
import { liveOnly } from '../../mesh/soft-delete.ts';
import { quote } from '../../mesh/sql.ts';
import type { Flow, Output } from '../flow.ts';
import { commonKeys, identifier, isKey, operationType, refused, uses, type Job } from '../job.ts';
import { guidOutsideResult, joinColumns, joinedColumnsIn, joinKeys } from '../joins.ts';
import { projection, projectionColumns } from '../projection.ts';
import { stream } from '../streamed.ts';
import { guidTemplate, simpleTemplate } from '../templates.ts';

const config = z.strictObject({
  ...commonKeys,
  ...joinKeys,
  GUIDTemplate: guidTemplate(simpleTemplate('Record')),
  OrderBy: identifier,
  Projection: projection(
    z
      .string()
      .regex(/^\{~D:(Record|Related)\.\w+~\}$/, 'must be one {~D:Record.Column~} or {~D:Related.Column~} alone'),
  ),
  FilterExpression: refused('a SQLJoin ignores FilterExpression. Use type Intersection'),
  JoinMode: refused('a SQLJoin is always an inner join. Use type Intersection'),
  RelatedConnectionHash: refused('a SQLJoin reads both tables from one connection. Use type Intersection'),
});
type Config = z.infer<typeof config>;

export const sqlJoin = operationType({
  streams: true,
  readsBySql: true,
  config: config.superRefine(refinement((c) => guidOutsideResult(c.GUIDTemplate, Object.keys(c.Projection)))),

  columns: ({ JoinOn, OrderBy, Projection }) => [
    ...joinColumns(JoinOn),
    ...uses('source', ['OrderBy'], [OrderBy]),
    ...projectionColumns('Projection', Projection, (text) => joinedColumnsIn(text, 'source')),
  ],

  build(flow, asWritten) {
    const job = [asWritten, turnedRound(asWritten)].find(pagesSafely) ?? asWritten;
    const { GUIDTemplate, JoinOn, OrderBy, Projection } = job.config;
    const { engine } = job.source;
    const live = [...liveOnly(engine, job.source.columns, 's'), ...liveOnly(engine, job.related.columns, 'r')];
    if (live.length && !job.allowDeletedRows) {
      const deleted = countMatches(flow, job, 'deleted', ` WHERE NOT (${live.join(' AND ')})`);
      flow.require([deleted, '==', 0], 'deleted-rows-would-be-joined');
    }
    stream(flow, job, {
      action: 'joinstream',
      columns: Object.keys(Projection),
      expected: pagesSafely(job) ? undefined : countMatches(flow, job, 'source'),
      settings: {
        SourceConnection: job.source.slug,
        SourceTable: job.source.table,
        RelatedTable: job.related.table,
        OperationConfiguration: { GUIDTemplate, JoinOn, OrderBy, Projection },
      },
    });
  },
});

/** Each page starts after the last OrderBy value, so the rest of a source row's matches would be skipped. */
function pagesSafely({ source, related, config }: Job<Config>): boolean {
  return isKey(source, config.OrderBy) && isKey(related, config.JoinOn.RelatedField);
}

/** The same join, led by the related table: one-to-many becomes many-to-one. */
function turnedRound(job: Job<Config>): Job<Config> {
  const { JoinOn, Projection } = job.config;
  const swap = (token: string): string =>
    token.replace(/Record|Related/, (s) => (s === 'Record' ? 'Related' : 'Record'));
  return {
    ...job,
    source: job.related,
    related: job.source,
    config: {
      ...job.config,
      JoinOn: { SourceField: JoinOn.RelatedField, RelatedField: JoinOn.SourceField },
      OrderBy: job.related.key[0] ?? '',
      Projection: Object.fromEntries(Object.entries(Projection).map(([column, token]) => [column, swap(token)])),
    },
  };
}

function countMatches(flow: Flow, { source, related, config }: Job<Config>, name: string, where = ''): Output {
  const { JoinOn } = config;
  const q = (word: string): string => quote(source.engine, word);
  const SQL =
    `SELECT COUNT(*) AS ${q('n')} FROM ${q(source.table)} s ` +
    `JOIN ${q(related.table)} r ON s.${q(JoinOn.SourceField)} = r.${q(JoinOn.RelatedField)}${where}`;
  const settings = { IDBeaconConnection: source.connectionId, SQL, AffinityKey: source.beacon };
  return flow.task(`count-${name}`, 'beacon-databeaconaccess-querytable', settings)('Rows[0].n');
}
