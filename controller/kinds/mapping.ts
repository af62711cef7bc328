import { z } from 'zod';
import { refused } from '../graphs/job.ts';
import { extraction, extractionConfig } from '../graphs/types/extraction.ts';
import { graphHash } from '../mesh/names.ts';
import { graphId } from '../mesh/objects/graph.ts';
import { savedMappingObject, stampedDescription } from '../mesh/objects/saved-mapping.ts';
import { refinement, under, type Path } from '../support/flaw.ts';
import { resolveTable } from './connection.ts';
import { kind, type Context, type Movement, type Resource, type Wanted } from './kind.ts';
import { meshOf } from './mesh.ts';
import { entityFlaws, graphAndSchedule, guidColumnOf, movementOf, moving, targetClaim } from './movement.ts';

const { Entity, GUIDName, GUIDTemplate, Projection, SortField, BatchSize } = extractionConfig.shape;

const spec = z
  .strictObject({
    ...moving,
    mappingConfiguration: z.strictObject({
      ...{ Entity, GUIDName, GUIDTemplate, SortField, BatchSize },
      Mappings: Projection,
      Solvers: z.array(z.unknown()).max(0, "the Data Mapper ignores a mapping's Solvers. Use an Extraction").optional(),
      Filter: refused("the Data Mapper ignores a mapping's Filter. Use an Extraction"),
      FilterExpression: refused("the Data Mapper ignores a mapping's FilterExpression. Use an Extraction"),
    }),
  })
  .superRefine(refinement((m) => under(['mappingConfiguration'], entityFlaws(m.mappingConfiguration, m.target))));
type MappingManifest = z.infer<typeof spec>;

export const mappingKind = kind({
  name: 'Mapping',
  spec,
  movement,

  claims: ({ name, spec }) => [
    targetClaim(spec),
    {
      what: `the title "${spec.title ?? name}" in scope "${spec.scope}"`,
      path: ['title'],
      advice: 'Give each its own',
    },
  ],

  compile: (resource, context) => [
    ...graphAndSchedule(resource, context, movement(resource, context)),
    ...(meshOf(context).spec.mapper.url ? [savedMappingOf(resource, context)] : []),
  ],
});

/** An Extraction renders the same templates as the Data Mapper's MapRecords, and unlike it copes with an empty source. */
function movement({ spec }: Resource<MappingManifest>, context: Context): Movement {
  const { Mappings, Solvers, ...rest } = spec.mappingConfiguration;
  const config = { ...rest, Projection: Mappings };
  const locate = (path: Path): Path => [
    'mappingConfiguration',
    ...path.map((key, n) => (!n && key === 'Projection' ? 'Mappings' : key)),
  ];
  return movementOf(spec, { type: extraction, config, locate }, context);
}

function savedMappingOf({ id, name, spec }: Resource<MappingManifest>, context: Context): Wanted {
  const [source, target] = [resolveTable(context, spec.source), resolveTable(context, spec.target)];
  const values = {
    Scope: spec.scope,
    Name: spec.title ?? name,
    Description: stampedDescription(spec.description, context.project, id),
    SourceBeaconName: source.beacon,
    SourceConnectionHash: source.slug,
    SourceEntity: source.table,
    TargetBeaconName: target.beacon,
    TargetConnectionHash: target.slug,
    TargetEntity: target.table,
    MappingConfiguration: {
      ...spec.mappingConfiguration,
      Entity: target.table,
      GUIDName: guidColumnOf(spec.mappingConfiguration, spec.target),
    },
  };
  return { ...savedMappingObject({ values }), needs: [graphId(graphHash(context.project, id))] };
}
