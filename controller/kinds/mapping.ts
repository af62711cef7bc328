import { z } from 'zod';
import { optionsDigest } from '../connectors/modules/options.ts';
import { asModule, asSharable, placeOf } from '../connectors/specs.ts';
import { fullName } from '../sql/describe.ts';
import { isRecord } from '../support/collections.ts';
import type { Diagnostic } from '../support/diagnostic.ts';
import { beaconDiagnostics } from './direct.ts';
import { kind, type Claim, type Context, type Movement, type Resource, type Scope } from './kind.ts';
import { fieldsMovement, fieldsSpec, type FieldsManifest } from './mapping-fields.ts';
import { savedMappingOf, templatesMovement, templatesSpec, type TemplatesManifest } from './mapping-templates.ts';
import { meshOf } from './mesh.ts';
import { graphAndSchedule, targetClaim } from './movement.ts';
import { connectionReference, itemsOf, runReferences, sourceAndTargetReferences } from './references.ts';
import { unboundIn, type SyncResource } from './sync-planning.ts';
import { sharingDiagnostics } from './sync-sharing.ts';
import { workerDiagnostics } from './worker-diagnostics.ts';

type MappingManifest = FieldsManifest | TemplatesManifest;

/** With `fields` it is run by the meshops worker, and with `mappingConfiguration` by the Data Mapper. */
export const mappingKind = kind({
  name: 'Mapping',
  spec: z.xor([fieldsSpec, templatesSpec]),
  runnable: true,
  printerColumns: { Target: 'target.table', Schedule: 'schedule' },
  movement,

  references: (spec) => [
    ...sourceAndTargetReferences(spec),
    ...itemsOf(spec.fields).flatMap((field, index) =>
      isRecord(field) ? connectionReference(field.lookup, ['fields', index, 'lookup']) : [],
    ),
    ...runReferences(spec, 'dependsOn'),
  ],

  claims({ name, spec }) {
    if (!hasTemplates(spec)) return [fieldsClaim(spec)];
    const what = `the title "${spec.title ?? name}" in scope "${spec.scope}"`;
    return [targetClaim(spec), { what, path: ['title'], advice: 'Give each its own' }];
  },

  diagnostics(resource, scope) {
    const { id, spec } = resource;
    return hasTemplates(spec) ? beaconDiagnostics(resource, scope) : fieldsDiagnostics({ id, spec }, scope);
  },

  compile(resource, context) {
    const { spec } = resource;
    const listed = hasTemplates(spec) && meshOf(context).spec.mapper.url;
    return [
      ...graphAndSchedule(resource, context, movement(resource, context)),
      ...(listed ? [savedMappingOf({ ...resource, spec }, context)] : []),
    ];
  },
});

function hasTemplates(spec: MappingManifest): spec is TemplatesManifest {
  return 'mappingConfiguration' in spec;
}

function movement({ id, spec }: Resource<MappingManifest>, context: Context): Movement {
  return hasTemplates(spec) ? templatesMovement(spec, context) : fieldsMovement({ id, spec }, context);
}

function fieldsClaim({ target }: FieldsManifest): Claim {
  const table = asSharable(target);
  if (table) return targetClaim({ target: { ...table, table: fullName(table) }, resetMode: 'Append' });
  const module = asModule(target);
  if (module) {
    const what = `the ${placeOf(module)} with the same options (${optionsDigest(module.options)})`;
    return { what, path: ['target', 'module'], advice: 'A module has one writer for each set of options' };
  }
  return { what: `the ${placeOf(target)}`, path: ['target', 'file'], advice: 'A file has one writer' };
}

function fieldsDiagnostics(resource: SyncResource<FieldsManifest>, scope: Scope): Diagnostic[] {
  return [
    ...sharingDiagnostics(resource, scope),
    ...(resource.spec.schedule ? unboundIn(resource.spec, scope) : []).map((name) => ({
      path: ['source', 'query'],
      message: `:${name} has no value, and a scheduled run cannot ask. Set it in source.binds or the Project's binds`,
    })),
    ...workerDiagnostics(resource, scope),
  ];
}
