import { z } from 'zod';
import type { MeshAddress } from '../mesh/client.ts';
import { slugOf, type ConnectionRef } from '../mesh/names.ts';
import { secretReference } from '../secrets/reference.ts';
import type { Secrets } from '../secrets/store.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import { connectionName, connectionsIn } from './connection.ts';
import { beaconName, serviceUrl, timeZone, vars } from './fields.ts';
import { isKind, kind, type Resource, type Scope } from './kind.ts';

export const USUAL_WORKER = 'meshops-worker';

const spec = z.strictObject({
  url: serviceUrl,
  auth: z.strictObject({ username: z.string().min(1), password: secretReference }).optional(),
  mapper: z
    .strictObject({
      beacon: beaconName.default('retold-data-mapper'),
      url: serviceUrl.optional(),
      token: secretReference.optional(),
    })
    .refine(({ url, token }) => url !== undefined || !token, { path: ['token'], error: 'is of no use without url' })
    .prefault({}),
  configs: z
    .strictObject({
      beacon: beaconName.default('configs-databeacon'),
      connection: connectionName.default('platform-configs'),
    })
    .prefault({}),
  workers: z.array(beaconName).min(1).default([USUAL_WORKER]),
  timezone: timeZone.optional(),
  vars: vars.default({}),
});

export type MeshSpec = z.infer<typeof spec>;

export const meshKind = kind({
  name: 'Mesh',
  spec,
  infrastructure: true,
  showsEdits: true,
  printerColumns: { URL: 'url' },
});

export function meshOf({ resources, meshId }: Scope): Resource<MeshSpec> {
  const mesh = resources.get(meshId);
  if (!isKind(mesh, meshKind)) throw new Error(`${meshId} is not in its own scope`);
  return mesh;
}

/** The Mesh's own, and those of its Connections. */
export function workersOn(scope: Scope): string[] {
  return [
    ...new Set([...meshOf(scope).spec.workers, ...connectionsIn(scope).flatMap(({ spec }) => spec.workers ?? [])]),
  ];
}

export const configsOf = oncePerObject(({ spec: { configs } }: Resource<MeshSpec>): Readonly<ConnectionRef> => ({
  beacon: configs.beacon,
  slug: slugOf(configs.connection),
}));

export function addressOf({ url, auth, mapper }: MeshSpec, secrets: Secrets): MeshAddress {
  const { token } = mapper;
  return {
    url,
    credentials: auth && { username: auth.username, password: () => secrets(auth.password) },
    mapper: mapper.url === undefined ? undefined : { url: mapper.url, token: token && (() => secrets(token)) },
  };
}
