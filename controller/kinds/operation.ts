import { z } from 'zod';
import type { CommonConfig, OperationType } from '../graphs/job.ts';
import { OPERATION_TYPES } from '../graphs/types/index.ts';
import { graphHash } from '../mesh/names.ts';
import { compiledConfigHash, OPERATION_CONFIG } from '../mesh/objects/config-tables.ts';
import { graphId } from '../mesh/objects/graph.ts';
import { refinement, under, type Diagnostic } from '../support/diagnostic.ts';
import { configRow, configStore, hashOf, rowClaim } from './config-rows.ts';
import { resolveTable } from './connection.ts';
import { beaconDiagnostics } from './direct.ts';
import { rowHash, runnableId } from './fields.ts';
import { isKind, kind, throwIfAny, type Context, type Kind, type Movement, type Resource } from './kind.ts';
import {
  entityDiagnostics,
  graphAndSchedule,
  guidColumnOf,
  movementOf,
  moving,
  relatedOf,
  targetClaim,
} from './movement.ts';
import { connectionReference, runReferences, sourceAndTargetReferences } from './references.ts';

type TypeName = keyof typeof OPERATION_TYPES;
const common = z.strictObject({ ...moving, hash: rowHash });
export type OperationManifest = z.infer<typeof common> & { type: TypeName; config: CommonConfig };

function typeOf(name: TypeName): OperationType {
  return OPERATION_TYPES[name];
}

function ofType(name: TypeName): z.ZodType<OperationManifest> & z.core.$ZodTypeDiscriminable {
  return common.extend({ type: z.literal(name), config: typeOf(name).config }).superRefine(refinement(specDiagnostics));
}

function specDiagnostics({ type, config, target, nulls }: OperationManifest): Diagnostic[] {
  const ignoresNulls = nulls !== undefined && type !== 'Extraction' && type !== 'Unnest';
  return [
    ...under(['config'], entityDiagnostics(config, target)),
    ...(ignoresNulls ? [{ path: ['nulls'], message: `would be ignored by type ${type}` }] : []),
  ];
}

const [, ...otherTypes] = Object.keys(OPERATION_TYPES) as TypeName[];

export const operationKind: Kind<OperationManifest> = kind({
  name: 'Operation',
  spec: z.discriminatedUnion('type', [ofType('Extraction'), ...otherTypes.map(ofType)]),
  runnable: true,
  printerColumns: { Type: 'type', Schedule: 'schedule' },
  references: (spec) => [
    ...sourceAndTargetReferences(spec),
    ...connectionReference(spec.config, ['config'], 'RelatedConnectionHash'),
    ...runReferences(spec, 'dependsOn'),
  ],
  diagnostics: beaconDiagnostics,
  claims: (resource) => [rowClaim(resource), targetClaim(resource.spec)],
  movement,

  compile(resource, context) {
    const moved = movement(resource, context);
    const store = configStore(context, OPERATION_CONFIG);
    const hash = graphHash(context.project, resource.id);
    const row = rowOf(resource, context);
    const values = { ...row, CompiledOperationHash: hash, CompiledOperationConfigHash: compiledConfigHash(row) };
    return [
      ...store.objects,
      ...graphAndSchedule(resource, context, { ...moved, needs: [...moved.needs, store.endpoint] }),
      configRow(resource, context, { table: OPERATION_CONFIG, values }, [graphId(hash)]),
    ];
  },
});

function movement({ spec }: Resource<OperationManifest>, context: Context): Movement {
  const { config, source } = spec;
  const { beacon } = resolveTable(context, relatedOf(config, source));
  if ((config.RelatedBeaconName ?? beacon) !== beacon) {
    throwIfAny([{ path: ['config', 'RelatedBeaconName'], message: `must be ${beacon}, or be left out` }]);
  }
  return movementOf(spec, { type: typeOf(spec.type), config, locate: (path) => ['config', ...path] }, context);
}

function rowOf(
  resource: Resource<OperationManifest>,
  context: Context,
): Record<string, unknown> & { Scope: string; Hash: string } {
  const { spec } = resource;
  const source = resolveTable(context, spec.source);
  const target = resolveTable(context, spec.target);
  const related = spec.config.RelatedConnectionHash && resolveTable(context, relatedOf(spec.config, spec.source));
  const dependencies = spec.dependsOn.map((reference) => context.resources.get(runnableId(reference)));
  return {
    Hash: hashOf(resource),
    Scope: spec.scope,
    Name: spec.title ?? resource.name,
    Description: spec.description,
    OperationType: spec.type,
    SourceBeaconName: source.beacon,
    SourceConnectionHash: source.slug,
    SourceEntity: source.table,
    TargetBeaconName: target.beacon,
    TargetConnectionHash: target.slug,
    TargetTable: target.table,
    OperationConfiguration: {
      ...spec.config,
      Entity: target.table,
      GUIDName: guidColumnOf(spec.config, spec.target),
      ...(related && { RelatedBeaconName: related.beacon, RelatedConnectionHash: related.slug }),
    },
    // The Data Mapper can follow only the Operations of one scope.
    DependsOn: dependencies.flatMap((other) =>
      isKind(other, operationKind) && other.spec.scope === spec.scope ? [hashOf(other)] : [],
    ),
    ResetMode: spec.resetMode ?? 'Append',
    Concurrency: spec.concurrency,
  };
}
