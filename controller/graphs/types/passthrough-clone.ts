import { z } from 'zod';
import { endpointKeys } from '../filter.ts';
import { commonKeys, hasColumn, operationType, refused, uses, type Job } from '../job.ts';
import { projection, projectionColumns } from '../projection.ts';
import { stream } from '../streamed.ts';
import { countRows, paging } from '../tasks.ts';
import { columnsIn, guidTemplate, template } from '../templates.ts';

export const passthroughClone = operationType({
  streams: true,
  config: z.strictObject({
    ...commonKeys,
    ...endpointKeys,
    GUIDTemplate: guidTemplate(template()),
    Projection: projection(z.union([template(), z.number(), z.boolean(), z.null()])).optional(),
    Filter: refused('a PassthroughClone ignores Filter. Use FilterExpression'),
    Solvers: refused('a PassthroughClone ignores Solvers. Use type Extraction'),
    ChunkSize: refused('the Data Mapper does not pass ChunkSize on'),
    WriteConcurrency: refused('the Data Mapper ignores WriteConcurrency'),
  }),

  columns: ({ GUIDTemplate, Projection }) => [
    ...uses('source', ['GUIDTemplate'], columnsIn(GUIDTemplate)),
    ...projectionColumns('Projection', Projection),
  ],

  flaws(job) {
    const lacking =
      job.config.Projection || !job.target.columns ? [] : wholeRow(job).filter((c) => !hasColumn(job.target, c));
    const message = `${job.target.table} lacks ${lacking.join(', ')}. Add them, or list the columns in a Projection`;
    return lacking.length ? [{ path: [], message }] : [];
  },

  build(flow, job) {
    const { source, config } = job;
    const Projection = config.Projection ?? Object.fromEntries(wholeRow(job).map((column) => [column, column]));
    stream(flow, job, {
      action: 'clonestream',
      columns: Object.keys(Projection),
      // The action takes a failed read for the end of the table.
      expected: countRows(flow, 'source', source, config.FilterExpression),
      settings: {
        SourceConnectionHash: source.slug,
        SourceEntity: source.table,
        ...paging(job),
        OperationConfiguration: { GUIDTemplate: config.GUIDTemplate, Projection },
      },
    });
  },
});

/**
 * What is cloned when there is no Projection. The target's own id is left out, as sending it would overwrite whichever
 * row has that id; so are the source's id and GUID, where the target has no place for them.
 */
function wholeRow({ source, target, guidColumn }: Job): string[] {
  const identity = source.key.flatMap((key) => [key, `GU${key}`]);
  return (source.columns ?? [])
    .map(({ name }) => name)
    .filter((name) => name !== guidColumn && !target.key.includes(name))
    .filter((name) => hasColumn(target, name) || !identity.includes(name));
}
