import { addressOf, meshKind, type MeshSpec } from '../kinds/mesh.ts';
import { check } from '../manifests/check.ts';
import { connect, type MeshClient } from '../mesh/client.ts';
import { NeedsAttention } from '../mesh/errors.ts';
import type { Secrets } from '../secrets/store.ts';

/** A Mesh's `auth`, for `--username`. */
export function authOf(username: string | undefined): MeshSpec['auth'] {
  return username ? { username, password: { secret: 'UV_PASSWORD' } } : undefined;
}

/** The Mesh that `--url` and `--username` describe. */
export function namedMesh({ url, username }: { url?: string; username?: string }): MeshSpec {
  const { value, diagnostics } = check(meshKind.spec, { url, auth: authOf(username) }, []);
  if (diagnostics)
    throw new Error(diagnostics.map(({ path, message }) => `--${String(path.at(-1))} ${message}`).join('; '));
  return value;
}

/** Lends `use` a client for a hub that options name, where there is no manifest to put a sign-in into. */
export async function withNamedHub<T>(
  spec: MeshSpec,
  secrets: Secrets,
  use: (client: MeshClient) => Promise<T>,
): Promise<T> {
  const client = connect(addressOf(spec, secrets));
  try {
    await client.hub.beacons().catch((error: unknown) => {
      if (spec.auth || !(error instanceof NeedsAttention)) throw error;
      throw new Error(`${spec.url} needs sign-in: give --username, and set MESHOPS_SECRET_UV_PASSWORD`);
    });
    return await use(client);
  } finally {
    await client.http.close();
  }
}
