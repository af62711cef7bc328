import { z } from 'zod';
import { refused } from '../graphs/job.ts';
import { extraction, extractionConfig } from '../graphs/types/extraction.ts';
import { graphHash } from '../mesh/names.ts';
import { graphId } from '../mesh/objects/graph.ts';
import { savedMappingObject, stampedDescription } from '../mesh/objects/saved-mapping.ts';
import { refinement, under, type Path } from '../support/diagnostic.ts';
import { resolveTable } from './connection.ts';
import type { Context, Movement, Resource, Wanted } from './kind.ts';
import { entityDiagnostics, guidColumnOf, movementOf, moving } from './movement.ts';

const { Entity, GUIDName, GUIDTemplate, Projection, SortField, BatchSize } = extractionConfig.shape;

export const templatesSpec = z
  .strictObject({
    ...moving,
    mappingConfiguration: z.strictObject({
      Entity,
      GUIDName,
      GUIDTemplate,
      SortField,
      BatchSize,
      Mappings: Projection,
      Solvers: z.array(z.unknown()).max(0, "the Data Mapper ignores a mapping's Solvers. Use an Extraction").optional(),
      Filter: refused("the Data Mapper ignores a mapping's Filter. Use an Extraction"),
      FilterExpression: refused("the Data Mapper ignores a mapping's FilterExpression. Use an Extraction"),
    }),
  })
  .superRefine(
    refinement(({ mappingConfiguration, target }) =>
      under(['mappingConfiguration'], entityDiagnostics(mappingConfiguration, target)),
    ),
  );
export type TemplatesManifest = z.infer<typeof templatesSpec>;

/** An Extraction renders the same templates as the Data Mapper's MapRecords, and unlike it copes with an empty source. */
export function templatesMovement(spec: TemplatesManifest, context: Context): Movement {
  const { Mappings, Solvers, ...rest } = spec.mappingConfiguration;
  const config = { ...rest, Projection: Mappings };
  return movementOf(spec, { type: extraction, config, locate }, context);
}

/** Where a path in the Extraction's config is in the Mapping's spec. */
function locate(path: Path): Path {
  if (path[0] === 'Projection') return ['mappingConfiguration', 'Mappings', ...path.slice(1)];
  return ['mappingConfiguration', ...path];
}

export function savedMappingOf(
  { id, name, spec }: Omit<Resource<TemplatesManifest>, 'kind'>,
  context: Context,
): Wanted {
  const source = resolveTable(context, spec.source);
  const target = resolveTable(context, spec.target);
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
