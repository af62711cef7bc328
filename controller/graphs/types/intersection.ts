import { z } from 'zod';
import { endpointKeys } from '../filter.ts';
import { valueOf } from '../flow.ts';
import { checkGuids, distinct, pull, write } from '../in-memory.ts';
import { commonKeys, hasColumn, holdsText, identifier, operationType, uses } from '../job.ts';
import { joinColumns, joinedColumnsIn, joinKeys } from '../joins.ts';
import { projection, projectionColumns, scalar } from '../projection.ts';
import { transformTask } from '../tasks.ts';
import { guidTemplate, isLoneToken, simpleTemplate } from '../templates.ts';

const MATCHED = '_Matched';

export const intersection = operationType({
  config: z
    .strictObject({
      ...commonKeys,
      ...endpointKeys,
      ...joinKeys,
      GUIDTemplate: guidTemplate(simpleTemplate('Record', 'Source', 'Related')),
      RelatedConnectionHash: z.string().optional(),
      RelatedBeaconName: z.string().optional(),
      JoinMode: z.enum(['Inner', 'LeftOuter', 'Unmatched']).optional(),
      OrderBy: z.array(z.strictObject({ Field: identifier, Direction: z.enum(['ASC', 'DESC']).optional() })).optional(),
      Limit: z.int().min(0).optional(),
      Projection: projection(
        scalar.refine(
          (value) => typeof value !== 'string' || !value.includes('{~') || isLoneToken(value),
          'an Intersection would write this template out as it stands. Use one {~D:Record.Column~} alone',
        ),
      ),
    })
    .refine(({ JoinMode, GUIDTemplate }) => JoinMode !== 'Unmatched' || !GUIDTemplate.includes('{~D:Related.'), {
      path: ['GUIDTemplate'],
      error: 'an Unmatched row has no Related side',
    }),

  columns: ({ GUIDTemplate, JoinOn, OrderBy = [], Projection }) => [
    ...joinColumns(JoinOn),
    ...joinedColumnsIn(GUIDTemplate, 'either').map((use) => ({ ...use, path: ['GUIDTemplate'] })),
    ...OrderBy.flatMap(({ Field }, index) => uses('related', ['OrderBy', index], [Field])),
    ...projectionColumns('Projection', Projection, (text) => joinedColumnsIn(text, 'either')),
  ],

  build(flow, job) {
    const { GUIDTemplate, JoinOn, JoinMode, OrderBy, Limit, Projection } = job.config;
    const compared = [JoinOn.RelatedField, ...(OrderBy ?? []).map(({ Field }) => Field)];
    const source = pull(flow, job, 'source', holdsText(job.source, JoinOn.SourceField));
    const related = pull(
      flow,
      job,
      'related',
      compared.some((column) => holdsText(job.related, column)),
    );
    const joined = transformTask(flow, job, 'intersect', 'intersectrecords', {
      SourceRecords: valueOf(source('Result')),
      RelatedRecords: valueOf(related('Result')),
      OperationConfiguration: { GUIDName: job.guidColumn, GUIDTemplate, JoinOn, JoinMode, OrderBy, Limit, Projection },
    });
    const outer = JoinMode === 'LeftOuter';
    if (outer) flow.require([joined('UnkeyedSourceCount'), '==', 0], 'rows-have-no-join-key');
    // This also turns a value with no match into null, where an update would have kept the stale one.
    const columns = new Set([
      ...Object.keys(Projection),
      ...(outer && hasColumn(job.target, MATCHED) ? [MATCHED] : []),
    ]);
    const rows = distinct(flow, job, joined, [...columns]);
    checkGuids(flow, job, rows);
    write(flow, job, rows);
  },
});
