import { describeDiagnostics } from '../../importing/drafts.ts';
import { exportMesh } from '../../importing/export/export-mesh.ts';
import { withoutEmpty } from '../../importing/unknown-keys.ts';
import { meshKind } from '../../kinds/mesh.ts';
import { check } from '../../manifests/check.ts';
import { secretsFrom } from '../../secrets/store.ts';
import type { ImportOptions } from '../import-options.ts';
import { deliver, projectName } from '../importing.ts';
import { authOf, withNamedHub } from '../named-hub.ts';

interface Options extends ImportOptions {
  url: string;
  mapperUrl?: string;
  mapperTokenSecret?: string;
  username?: string;
  secretsDir?: string;
  configsBeacon?: string;
  configsConnection?: string;
}

export default async function exportCommand(options: Options): Promise<number> {
  const { url, username, mapperUrl, mapperTokenSecret: secret } = options;
  const mesh = {
    url,
    auth: authOf(username),
    mapper: withoutEmpty({ url: mapperUrl, token: secret && { secret } }),
    configs: withoutEmpty({ beacon: options.configsBeacon, connection: options.configsConnection }),
  };
  const { value: spec, diagnostics } = check(meshKind.spec, mesh, []);
  if (diagnostics) throw new Error(`the options do not describe a Mesh: ${describeDiagnostics(diagnostics)}`);

  const project = projectName(options);
  const secrets = secretsFrom({ secretsDir: options.secretsDir, env: process.env });
  return deliver(
    await withNamedHub(spec, secrets, (client) => exportMesh({ project, mesh, client, secrets })),
    options,
    true,
  );
}
