import { join } from 'node:path';
import { z } from 'zod';
import type { Row } from '../contract/mesh.ts';
import { scratch, write } from '../sources/scratch.ts';
import { start, startController } from '../support/cli.ts';
import { kubeconfig, type Namespace } from './cluster.ts';
import { run } from './tools.ts';

const Named = z.object({ name: z.string() });
const Volume = Named.extend({
  configMap: Named.optional(),
  secret: z.object({ secretName: z.string() }).optional(),
  projected: z.object({ sources: z.array(z.object({ secret: Named })) }).optional(),
});
const Container = z.looseObject({
  args: z.array(z.string()),
  env: z.array(Named.extend({ valueFrom: z.object({ secretKeyRef: Named.extend({ key: z.string() }) }) })).default([]),
  volumeMounts: z.array(Named.extend({ mountPath: z.string() })),
});
export const Pod = z.looseObject({
  serviceAccountName: z.string(),
  automountServiceAccountToken: z.boolean(),
  volumes: z.array(Volume),
  containers: z.tuple([Container]),
});
const Data = z.object({ data: z.record(z.string(), z.string()) });

export const valuesFile = (values: Row) => join(scratch({ 'values.json': JSON.stringify(values) }), 'values.json');

/** Installs or upgrades the release `meshops`. */
export async function deploy(space: Namespace, values: Row = {}) {
  await run(
    'helm',
    ['upgrade', '--install', 'meshops', 'charts/meshops', '--skip-crds', '-f', valuesFile(values)],
    space.env,
  );
}

export async function podOf(space: Namespace, deployment = 'meshops') {
  const found = await space.call('GET', `/apis/apps/v1/namespaces/${space.name}/deployments/${deployment}`);
  return z.object({ spec: z.object({ template: z.object({ spec: Pod }) }) }).parse(found).spec.template.spec;
}

export async function tokenOf(space: Namespace, account: string) {
  const reply = await space.call('POST', `${space.core}/serviceaccounts/${account}/token`, { spec: {} });
  return z.object({ status: z.object({ token: z.string() }) }).parse(reply).status.token;
}

/** Does a kubelet's part: gives the container's arguments and environment, with its volumes in temporary folders. */
async function prepare(space: Namespace, deployment: string, port?: number) {
  const pod = await podOf(space, deployment);
  const [container] = pod.containers;
  const data = async (path: string) => Data.parse(await space.call('GET', `${space.core}/${path}`)).data;
  const secret = async (name: string) =>
    Object.fromEntries(Object.entries(await data(`secrets/${name}`)).map(([key, text]) => [key, atob(text)]));

  const mounts = container.volumeMounts
    .filter(({ name }) => name !== 'tmp')
    .map((one) => ({ ...one, folder: scratch() }));
  async function syncVolumes() {
    for (const { name, folder } of mounts) {
      const { configMap, projected } = pod.volumes.find((volume) => volume.name === name) ?? {};
      if (configMap) write(folder, await data(`configmaps/${configMap.name}`));
      for (const source of projected?.sources ?? []) write(folder, await secret(source.secret.name));
    }
  }
  await syncVolumes();
  let args = container.args;
  for (const { mountPath, folder } of mounts) args = args.map((arg) => arg.replace(`=${mountPath}`, `=${folder}`));
  const token = pod.automountServiceAccountToken ? await tokenOf(space, pod.serviceAccountName) : 'none';
  const env: Record<string, string> = { KUBECONFIG: kubeconfig(space.name, port ? { token, port } : { token }) };
  for (const { name, valueFrom } of container.env)
    env[name] = String((await secret(valueFrom.secretKeyRef.name))[valueFrom.secretKeyRef.key]);
  return { args, env, syncVolumes };
}

/** One replica, with the Deployment's arguments and ServiceAccount. Only the address that it listens on differs. */
export async function startReplica(space: Namespace, apiPort?: number) {
  const { args, env } = await prepare(space, 'meshops', apiPort);
  const running = await startController([...args.slice(1), '--listen=127.0.0.1:0'], { env });
  return {
    ...running,
    command: args[0],
    leads: async () => /^meshops_leader 1$/m.test(await running.get('/metrics')),
    probe: async (path: string) => (await fetch(running.url + path)).status,
    /** The value of a series, or 0 before it exists. */
    async metric(series: string) {
      const line = (await running.get('/metrics')).split('\n').find((one) => one.startsWith(`${series} `));
      return Number(line?.slice(series.length) ?? 0);
    },
  };
}

export type Replica = Awaited<ReturnType<typeof startReplica>>;

/** `syncVolumes` brings its files up to date with the Secrets, as a kubelet does from time to time. */
export async function startWorker(space: Namespace) {
  const { args, env, syncVolumes } = await prepare(space, 'meshops-worker');
  return { ...start([...args, '--listen=127.0.0.1:0'], { env, cwd: scratch() }), syncVolumes };
}
