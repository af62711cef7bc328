import { z } from 'zod';
import { identifier, slugOf, type ConnectionRef, type TableRef } from '../mesh/names.ts';
import { connectionId, connectionObject, tokenOf } from '../mesh/objects/connection.ts';
import { endpointObject } from '../mesh/objects/endpoint.ts';
import { tableId } from '../mesh/objects/table.ts';
import { refinement } from '../support/diagnostic.ts';
import { configDiagnostics, fingerprintConfig, holdsSecret, revealConfig } from './connection-config.ts';
import { beaconName, placed, serviceUrl, type TableReference } from './fields.ts';
import { find, isKind, kind, type Resource, type Scope, type Wanted } from './kind.ts';

const ENGINES = [
  ...['PostgreSQL', 'MySQL', 'MSSQL', 'Oracle', 'SQLite', 'MongoDB', 'Solr', 'RocksDB', 'Bibliograph'],
  ...['RetoldDataBeacon', 'MeadowEndpoints'],
];

export const connectionName = z
  .string()
  .max(200)
  .refine((name) => slugOf(name) !== '', 'needs a Latin letter or a digit, as its endpoints are named after it');

const spec = z
  .strictObject({
    ...placed,
    name: connectionName.optional(),
    beacon: beaconName,
    beaconUrl: serviceUrl.optional(),
    type: z.enum(ENGINES).optional(),
    config: z.record(z.string(), z.unknown()).superRefine(refinement(configDiagnostics)).optional(),
    sendSecretsViaHub: z.boolean().default(false),
    endpoints: z.array(identifier).default([]),
  })
  .refine(({ type, config }) => !type === !config, 'type and config go together. Leave out both for one that exists')
  .refine(({ type, config }) => type !== 'SQLite' || !config || 'SQLiteFilePath' in config, {
    path: ['config'],
    error: 'needs SQLiteFilePath',
  });

export type ConnectionManifest = z.infer<typeof spec>;

export const connectionKind = kind({
  name: 'Connection',
  spec,
  infrastructure: true,
  showsEdits: true,
  printerColumns: { Beacon: 'beacon', Type: 'type' },

  claims: (resource) => [
    {
      what: `the connection name "${refOf(resource).slug}"`,
      path: [],
      advice: 'The hub gives work for an absent beacon to any other, so a name must be unique on the whole mesh',
    },
  ],

  async compile(resource, context) {
    const { type, config, beaconUrl, sendSecretsViaHub, endpoints } = resource.spec;
    const ref = refOf(resource);
    const fingerprint = config && (await fingerprintConfig(config, context.secrets, `${context.project}/${ref.slug}`));
    const recipe = config && {
      name: resource.spec.name ?? resource.name,
      configKeys: Object.keys(config),
      config: () => revealConfig(config, context.secrets),
      beaconUrl,
      private: holdsSecret(config) && !sendSecretsViaHub,
      acknowledged: resource.annotations['meshops.dev/config-applied'] === tokenOf(fingerprint),
    };
    return [
      { ...connectionObject({ ...ref, engine: type, fingerprint, recipe }), needs: [] },
      ...endpoints.map((table) => {
        const found = context.table({ ...ref, table });
        return { ...endpointOf({ ...ref, table }), obstacle: typeof found === 'string' ? found : undefined };
      }),
    ];
  },
});

export function connectionsIn({ resources }: Scope): Resource<ConnectionManifest>[] {
  return [...resources.values()].filter((one) => isKind(one, connectionKind));
}

export function refOf({ name, spec }: Resource<ConnectionManifest>): ConnectionRef {
  return { beacon: spec.beacon, slug: slugOf(spec.name ?? name) };
}

export function resolveTable(scope: Scope, { connection, table }: TableReference): TableRef {
  return { ...refOf(find(scope, connectionKind, connection)), table };
}

export function endpointOf(table: TableRef): Wanted {
  return { ...endpointObject(table), needs: [connectionId(table), tableId(table)] };
}

/** The endpoint of a table that another resource uses. It is shared, and so is listed under its Connection. */
export function sharedEndpoint(scope: Scope, reference: TableReference): Wanted {
  return { ...endpointOf(resolveTable(scope, reference)), resource: `Connection/${reference.connection}` };
}
