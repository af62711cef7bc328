import { z } from 'zod';
import { templatesSpec } from '../../kinds/mapping-templates.ts';
import type { NewManifest } from '../../manifests/write.ts';
import { Inexpressible, shaped, type Remark } from '../drafts.ts';
import { withoutEmpty } from '../unknown-keys.ts';
import type { ConnectionNamer } from './connections.ts';
import { movingColumns, renderedTemplates, settings, text, unless, withoutIgnored } from './records.ts';

export const mappingRecord = z.object({ ...movingColumns, TargetEntity: text, MappingConfiguration: settings });

/** A Mapping has more settings than these, but the Data Mapper's graph for a saved one passes on no others. */
const configuration = templatesSpec.shape.mappingConfiguration.pick({
  Entity: true,
  GUIDName: true,
  GUIDTemplate: true,
  Mappings: true,
});

/** The Mapping that writes the same rows as a MappingConfig. */
export function mappingFrom(record: unknown, name: string, connection: ConnectionNamer, remark: Remark): NewManifest {
  const row = shaped(mappingRecord, record);
  const stored = withoutEmpty(row.MappingConfiguration);
  if (stored.GUIDStrategy) throw new Inexpressible('its GUIDs come from a GUIDStrategy, which meshops cannot repeat');
  if (!stored.GUIDTemplate)
    throw new Inexpressible('it has no GUIDTemplate, so no run can find the rows of the last. Give it one');
  const { Entity, GUIDName, GUIDTemplate, Mappings } = withoutIgnored(configuration, stored, remark);
  const table = row.TargetEntity || z.string().catch('').parse(Entity);
  const spec = {
    scope: row.Scope,
    title: unless(name, row.Name),
    description: row.Description,
    source: { connection: connection(row.SourceBeaconName, row.SourceConnectionHash), table: row.SourceEntity },
    target: { connection: connection(row.TargetBeaconName, row.TargetConnectionHash), table },
    nulls: 'emptyText',
    allowBlankColumns: true,
    mappingConfiguration: {
      GUIDName: unless<unknown>(`GUID${table}`, GUIDName),
      GUIDTemplate,
      Mappings: renderedTemplates(Mappings, remark),
    },
  };
  return { kind: 'Mapping', metadata: { name }, spec: withoutEmpty(spec) };
}
