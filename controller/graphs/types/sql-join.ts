import { z } from 'zod';
import { refinement } from '../../support/flaw.ts';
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
    stream(flow, job, {
      action: 'joinstream',
      columns: Object.keys(Projection),
      expected: pagesSafely(job) ? undefined : countMatches(flow, job),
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

function countMatches(flow: Flow, { source, related, config: { JoinOn } }: Job<Config>): Output {
  const q = (name: string): string => quote(source.engine, name);
  const SQL =
    `SELECT COUNT(*) AS ${q('n')} FROM ${q(source.table)} s ` +
    `JOIN ${q(related.table)} r ON s.${q(JoinOn.SourceField)} = r.${q(JoinOn.RelatedField)}`;
  const settings = { IDBeaconConnection: source.connectionId, SQL, AffinityKey: source.beacon };
  return flow.task('count-source', 'beacon-databeaconaccess-querytable', settings)('Rows[0].n');
}
