import { z } from 'zod';
import { MONGODB } from '../connectors/mongodb/spec.ts';
import { identifier, slugOf, type ConnectionRef, type TableRef } from '../mesh/names.ts';
import { connectionId, connectionObject, tokenOf, type Fingerprint } from '../mesh/objects/connection.ts';
import { endpointObject } from '../mesh/objects/endpoint.ts';
import { tableId } from '../mesh/objects/table.ts';
import type { Secrets } from '../secrets/store.ts';
import { fullName, type TableName } from '../sql/describe.ts';
import { DIALECTS } from '../sql/dialects.ts';
import { diagnosticsIf, refinement, under, type Diagnostic } from '../support/diagnostic.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import {
  configDiagnostics,
  driverConfigDiagnostics,
  fingerprintConfig,
  holdsSecret,
  revealConfig,
} from './connection-config.ts';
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
    workers: z.array(beaconName).min(1).max(100).optional(),
    beacon: beaconName.optional(),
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
  })
  .superRefine(refinement(wayDiagnostics));

interface Ways {
  workers?: string[] | undefined;
  beacon?: string | undefined;
  beaconUrl?: string | undefined;
  type?: string | undefined;
  config?: Record<string, unknown> | undefined;
  endpoints: string[];
}

function wayDiagnostics({ workers, beacon, beaconUrl, type, config, endpoints }: Ways): Diagnostic[] {
  const withDrivers = [...Object.keys(DIALECTS).filter((engine) => DIALECTS[engine]?.direct), MONGODB];
  return [
    ...diagnosticsIf(
      [
        !workers && !beacon,
        [],
        'needs workers, which open the database themselves, or the beacon of a databeacon, or both',
      ],
      [workers && !type, ['workers'], 'need a type and a config to open the database with'],
      [workers && type && !withDrivers.includes(type), ['workers'], `can open only ${withDrivers.join(', ')}`],
      [!beacon && beaconUrl, ['beaconUrl'], 'goes only with beacon'],
      [!beacon && endpoints.length, ['endpoints'], 'are served by a databeacon, and so need beacon'],
    ),
    ...(workers && config ? under(['config'], driverConfigDiagnostics(config, type, beacon !== undefined)) : []),
  ];
}

export type ConnectionManifest = z.infer<typeof spec>;

export const connectionKind = kind({
  name: 'Connection',
  spec,
  infrastructure: true,
  showsEdits: true,
  printerColumns: { Workers: 'workers', Beacon: 'beacon', Type: 'type' },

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
    // Nothing of it is on the mesh: it is in place once a worker can open it.
    if (!resource.spec.beacon) return [{ ...connectionObject({ ...ref, engine: type }), needs: [] }];
    const fingerprint = await fingerprintOn(context.project, resource, context.secrets);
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

/** Of the config that its databeacon is given. With secrets it takes 70 ms the first time, on another thread. */
export async function fingerprintOn(
  project: string,
  resource: Resource<ConnectionManifest>,
  secrets: Secrets,
): Promise<Fingerprint | undefined> {
  const { beacon, config } = resource.spec;
  return beacon && config ? await fingerprintConfig(config, secrets, `${project}/${refOf(resource).slug}`) : undefined;
}

export function connectionsIn({ resources }: Scope): Resource<ConnectionManifest>[] {
  return [...resources.values()].filter((one) => isKind(one, connectionKind));
}

/** One with no databeacon is listed under its first worker. */
export const refOf = oncePerObject(({ name, spec }: Resource<ConnectionManifest>): Readonly<ConnectionRef> => ({
  beacon: spec.beacon ?? String(spec.workers?.[0]),
  slug: slugOf(spec.name ?? name),
}));

export function resolveTable(scope: Scope, reference: TableReference & TableName): TableRef {
  return { ...refOf(find(scope, connectionKind, reference.connection)), table: fullName(reference) };
}

export function endpointOf(table: TableRef): Wanted {
  return { ...endpointObject(table), needs: [connectionId(table), tableId(table)] };
}

/** The endpoint of a table that another resource uses. It is shared, and so is listed under its Connection. */
export function sharedEndpoint(scope: Scope, reference: TableReference): Wanted {
  return { ...endpointOf(resolveTable(scope, reference)), resource: `Connection/${reference.connection}` };
}
