import { z } from 'zod';
import { isRecord } from '../../support/collections.ts';
import { Inexpressible, type Drafts, type Origin, type Remark } from '../drafts.ts';
import { text, unless } from '../mapper/records.ts';
import { withoutEmpty } from '../unknown-keys.ts';
import type { Format } from './conversion.ts';
import { contentOf, originAt } from './input.ts';
import { existingConnections } from './stored-configs.ts';

const MODES = { Upsert: 'upsert', InsertOnly: 'insertOnly', Replace: 'mirror' } as const;

const pair = z.strictObject({ Source: z.string(), Target: z.string() });
// meshops finds a connection by its name, since its id differs from mesh to mesh.
const side = z.strictObject({
  BeaconName: z.string(),
  ConnectionHash: z.string(),
  IDBeaconConnection: z.unknown().optional(),
});
const hub = z.strictObject({ URL: text, UserName: text, Password: z.unknown().optional() });

const entityMapping = z.strictObject({
  SourceEntity: z.string(),
  TargetEntity: z.string(),
  IdentityMapping: pair.optional(),
  SyncMode: z.enum(['Upsert', 'InsertOnly', 'Replace']).default('Upsert'),
  Fields: z.array(pair).min(1),
});

const config = z.strictObject({
  Name: text,
  Description: text,
  Ultravisor: hub.optional(),
  Source: side,
  Target: side,
  EntityMappings: z.array(entityMapping),
  Options: z
    .strictObject({
      BatchSize: z.int().optional(),
      ContinueOnError: z.boolean().optional(),
      DryRun: z.boolean().optional(),
    })
    .default({}),
});

export const entityMappings: Format = {
  name: "the Data Mapper's EntityMappings JSON",
  recognises: (value) => isRecord(value) && 'EntityMappings' in value,

  draft(input, drafts) {
    const { Name, Description, Ultravisor, Source, Target, EntityMappings, Options } = contentOf(input, config, drafts);
    if (Ultravisor?.URL) draftMesh(Ultravisor, originAt(input, ['Ultravisor']), drafts);
    if (Options.DryRun) drafts.note(originAt(input, ['Options', 'DryRun']), 'use meshops run --dry-run');

    const connection = existingConnections(drafts);
    const steps = EntityMappings.map((entity, index) => {
      const { SourceEntity, TargetEntity, SyncMode } = entity;
      const name = drafts.name('Mapping', `${SourceEntity} to ${TargetEntity}`);
      drafts.add(originAt(input, ['EntityMappings', index], `${SourceEntity} → ${TargetEntity}`), (remark) => ({
        kind: 'Mapping',
        metadata: { name },
        spec: {
          source: { connection: connection(Source.BeaconName, Source.ConnectionHash), table: SourceEntity },
          target: { connection: connection(Target.BeaconName, Target.ConnectionHash), table: TargetEntity },
          mode: MODES[SyncMode],
          fields: fieldsOf(entity, remark),
          batchSize: unless(0, Options.BatchSize),
          continueOnError: unless(false, Options.ContinueOnError),
        },
      }));
      return `Mapping/${name}`;
    });
    drafts.add(originAt(input, ['EntityMappings'], 'the whole config, in order'), () => ({
      kind: 'Batch',
      metadata: { name: drafts.name('Batch', Name || 'all') },
      spec: withoutEmpty({ description: Description, steps }),
    }));
  },
};

function draftMesh({ URL: given, UserName, Password }: z.infer<typeof hub>, origin: Origin, drafts: Drafts): void {
  drafts.add(origin, (remark) => {
    const url = URL.parse(given);
    if (!url || url.pathname.includes('@')) throw new Inexpressible('its URL is not valid. Name the hub with --url');
    const username = UserName || url.username;
    if (Password || url.password) remark('its password was not copied. Put it in MESHOPS_SECRET_UV_PASSWORD', 'to do');
    const auth = username && { username, password: { secret: 'UV_PASSWORD' } };
    const spec = withoutEmpty({ url: `${url.protocol}//${url.host}${url.pathname}`.replace(/\/$/, ''), auth });
    return { kind: 'Mesh', metadata: { name: 'main' }, spec };
  });
}

function fieldsOf(
  { Fields, IdentityMapping: identity, SyncMode }: z.infer<typeof entityMapping>,
  remark: Remark,
): unknown[] {
  const field = ({ Source, Target }: z.infer<typeof pair>, key: boolean): unknown => ({
    source: Source,
    target: unless(Source, Target),
    key: unless(false, key),
  });
  if (SyncMode === 'Replace')
    remark('Replace is now mirror, which deletes the rows that the source lacks and keeps the rest');
  if (!identity) {
    if (SyncMode === 'Upsert') throw new Inexpressible('an Upsert needs an IdentityMapping');
    if (SyncMode === 'InsertOnly')
      remark('it has no IdentityMapping, so a row is a duplicate when all its fields are equal');
    return Fields.map((one) => field(one, SyncMode === 'InsertOnly'));
  }
  const written = Fields.find(({ Target }) => Target === identity.Target);
  if (written && written.Source !== identity.Source) {
    throw new Inexpressible(
      `it matches ${identity.Target} with ${identity.Source}, but fills it from ${written.Source}`,
    );
  }
  if (!written) remark(`it now also writes ${identity.Target}, without which no run could find the rows of the last`);
  return [field(identity, true), ...Fields.filter((one) => one !== written).map((one) => field(one, false))];
}
