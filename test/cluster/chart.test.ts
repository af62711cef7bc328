import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { z } from 'zod';
import { KINDS } from '../../controller/kinds/index.ts';
import { pluralOf } from '../../controller/kubernetes/names.ts';
import { Row } from '../contract/mesh.ts';
import { scratch } from '../sources/scratch.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';
import { namespace, patiently, type Namespace } from './cluster.ts';
import { deploy, podOf, startReplica, valuesFile } from './release.ts';
import { run } from './tools.ts';

const MONITORING = { serviceMonitor: { enabled: true }, alerts: { enabled: true }, dashboard: { enabled: true } };

async function render(values: Row) {
  const text = await run('helm', ['template', 'meshops', 'charts/meshops', '-n', 'ops', '-f', valuesFile(values)]);
  const objects = parseAllDocuments(text).flatMap((one): Row[] => (one.toJS() ? [Row.parse(one.toJS())] : []));
  return (kind: string) => Row.parse(objects.find((one) => one.kind === kind));
}

async function may(space: Namespace, account: string, action: string, where = space.name) {
  const [verb, group, resource, subresource, name] = action.split(/[ /]/).map((word) => word.replace(/^-$/, ''));
  const user = `system:serviceaccount:${space.name}:${account}`;
  const spec = { user, resourceAttributes: { namespace: where, verb, group, resource, subresource, name } };
  const { status } = await space.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
  return Row.parse(status).allowed;
}

test('the chart installs, and upgrades to another source with every option on', async () => {
  const space = await namespace();
  await deploy(space, { workers: [{ name: 'one' }] });
  for (const plural of KINDS.map(({ name }) => pluralOf(name))) {
    await patiently(async () => expect(await may(space, 'meshops', `update meshops.dev ${plural}/status`)).toBe(true));
    expect(await may(space, 'meshops', `update meshops.dev ${plural}`)).toBe(false);
    expect(await may(space, 'meshops', `list meshops.dev ${plural}`, 'default')).toBe(false);
    expect(await may(space, 'meshops-worker', `update meshops.dev ${plural}/status`)).toBe(false);
  }
  expect(await may(space, 'meshops', 'get - secrets')).toBe(false);
  expect(await may(space, 'meshops', 'update coordination.k8s.io leases - another')).toBe(false);

  await deploy(space, {
    source: {
      type: 'git',
      git: { url: 'git@example.com:m.git', sshSecret: 's', tokenSecret: 't', signersSecret: 'k' },
    },
    secrets: { existing: ['a', 'b'], ageKeySecret: 'age', notifySecret: 'notify', pageTokenSecret: 'page' },
    vars: { rows: 12_000_000, price: '$(HOME)' },
    image: { tag: 'next', pullSecrets: ['pull'] },
    workers: [
      { name: 'one', filesClaim: 'files', modules: { configMap: { name: 'modules' } } },
      { name: 'two', url: 'http://hub.example.com', username: 'ops', passwordSecret: 'p', joinSecret: 'j' },
    ],
    webhook: { secret: 'hook', ingress: { enabled: true, host: 'meshops.example.com', tlsSecret: 'tls' } },
    networkPolicy: { enabled: true, from: [{ namespaceSelector: {} }], egress: [{ ports: [{ port: 443 }] }] },
    monitoring: { dashboard: { enabled: true } },
  });
  expect(await run('helm', ['status', 'meshops'], space.env)).toMatch(/STATUS: deployed\nREVISION: 2/);
  expect((await podOf(space)).containers[0].args).toEqual(
    expect.arrayContaining(['--git=git@example.com:m.git', '--var=rows=12000000', '--var=price=$$(HOME)']),
  );
  expect((await podOf(space, 'meshops-worker-one')).containers[0].args).toContain('--modules-dir=/etc/meshops/modules');
  const variables = async (deployment: string) =>
    (await podOf(space, deployment)).containers[0].env.map(({ name }) => name.replace('MESHOPS_', ''));
  expect(await variables('meshops')).toEqual(['GIT_TOKEN', 'WEBHOOK_SECRET', 'NOTIFY_URL', 'PAGE_TOKEN']);
  expect(await variables('meshops-worker-two')).toEqual(['SECRET_UV_PASSWORD', 'JOIN_SECRET']);
  await patiently(async () => expect(await may(space, 'meshops', 'list meshops.dev projects')).toBe(false));
  const paths = await space.kubectl('get', 'ingress/meshops', '-o', 'jsonpath={.spec.rules[*].http.paths[*].path}');
  expect(paths).toBe('/webhook');

  // No controller makes pods here, so they are offered to the API server's own Pod Security check by hand.
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await space.call('PATCH', `/api/v1/namespaces/${space.name}`, { metadata: { labels } });
  for (const name of ['meshops', 'meshops-worker-one', 'meshops-worker-two']) {
    const path = `/apis/apps/v1/namespaces/${space.name}/deployments/${name}`;
    const { spec } = Row.parse(Row.parse((await space.call('GET', path)).spec).template);
    expect(await space.call('POST', `${space.core}/pods?dryRun=All`, { metadata: { name }, spec })).toMatchObject({
      spec: { containers: [{ image: 'meshops:next', securityContext: { readOnlyRootFilesystem: true } }] },
    });
  }
});

test.each([
  [{ replica: 3 }, /replica/],
  [{ source: { type: 'git' } }, /source.git.url/],
  [{ source: { git: { url: 'https://example.com/m.git' } } }, /source.type/],
  [{ webhook: { ingress: { enabled: true, host: 'example.com' } } }, /webhook.secret/],
])('the values %j are refused', async (values, message) => {
  await expect(render(values)).rejects.toThrow(message);
});

test("the default worker's Deployment does not say its name twice", async () => {
  const values = valuesFile({ workers: [{ name: 'meshops-worker' }] });
  const args = ['template', 'meshops', 'charts/meshops', '-f', values, '--show-only', 'templates/workers.yaml'];
  expect(parseAllDocuments(await run('helm', args))[0]?.toJS()).toMatchObject({ metadata: { name: 'meshops-worker' } });
});

test('a worker is probed and scraped on the port that it listens on', async () => {
  const values = valuesFile({ workers: [{ name: 'one' }], monitoring: MONITORING });
  const shown = ['workers', 'monitoring'].flatMap((name) => ['--show-only', `templates/${name}.yaml`]);
  const text = await run('helm', ['template', 'meshops', 'charts/meshops', '-f', values, ...shown]);
  const objects = parseAllDocuments(text).map((one) => Row.parse(one.toJS()));
  const specOf = (kind: string) => Row.parse(objects.find((one) => one.kind === kind)?.spec);
  expect(specOf('Deployment').template).toMatchObject({
    metadata: { labels: Row.parse(specOf('PodMonitor').selector).matchLabels },
    spec: {
      containers: [
        {
          args: expect.arrayContaining(['--listen=0.0.0.0:9464']) as string[],
          ports: [{ name: 'http', containerPort: 9464 }],
          livenessProbe: { httpGet: { path: '/healthz', port: 'http' } },
          readinessProbe: { httpGet: { path: '/readyz', port: 'http' } },
        },
      ],
    },
  });
});

test('a NetworkPolicy with no peers admits nobody', async () => {
  const { spec } = (await render({ networkPolicy: { enabled: true } }))('NetworkPolicy');
  expect(spec).toMatchObject({ policyTypes: ['Ingress'] });
  expect(spec).not.toHaveProperty('ingress');
});

test('the alerts fire for a fault of the leader, and not for a standby', async () => {
  const objects = await render({ monitoring: MONITORING });
  expect(objects('Service').metadata).toMatchObject({
    labels: Row.parse(Row.parse(objects('ServiceMonitor').spec).selector).matchLabels,
  });
  const series = (name: string, pod: string, values: string, more = '') => ({
    series: `meshops_${name}{job="meshops",namespace="ops",pod="${pod}"${more}}`,
    values,
  });
  const firing = (eval_time: string, ...names: string[]) => ({
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time,
    exp_samples: names.map((name) => ({ labels: `{alertname="Meshops${name}"}`, value: 1 })),
  });
  const faults = ['SourceNotReady', 'MeshUnreachable', 'ResourcesNotInSync', 'PruneHeld', 'RolloutHalted', 'RunFailed'];
  const input_series = [
    series('leader', 'a', '1x60 0x30'),
    series('leader', 'b', '0x90'),
    series('source_ready', 'a', '1x30 0x60'),
    series('source_ready', 'b', '0x90'),
    series('mesh_reachable', 'a', '1x30 0x29 stale', ',mesh="m"'),
    series('resources', 'a', '5x60 stale', ',mesh="m",state="in-sync"'),
    series('resources', 'a', '0x30 2x29 stale', ',mesh="m",state="blocked"'),
    series('prunes_held', 'a', '0x30 4x29 stale', ',mesh="m"'),
    series('rollout_phase', 'a', '_x31 1x29 stale', ',mesh="m",phase="halted"'),
    series('run_failure_info', 'a', '_x31 1x29 stale', ',mesh="m",resource="Batch/b",step="Mapping/m"'),
    series('resource_stale', 'a', '_x31 1x29 stale', ',mesh="m",resource="Batch/b"'),
  ];
  const promql_expr_test = [firing('29m'), firing('55m', ...faults, 'DataStale'), firing('80m', 'NoLeader')];
  const folder = scratch({
    'rules.yaml': stringify(objects('PrometheusRule').spec),
    'test.yaml': stringify({ rule_files: ['rules.yaml'], tests: [{ interval: '1m', input_series, promql_expr_test }] }),
  });
  expect(await run('promtool', ['check', 'rules', join(folder, 'rules.yaml')])).toContain('SUCCESS: 8 rules');
  expect(await run('promtool', ['test', 'rules', join(folder, 'test.yaml')])).toContain('SUCCESS');
});

test('a ConfigMap source is applied, and the alerts and the dashboard use metrics that the controller has', async () => {
  const [space, mesh] = [await namespace(), await sandboxMesh()];
  const shop = shopOn(mesh);
  const data = { 'all.yaml': shop.yaml([shop.operation('a')]) };
  await space.call('POST', `${space.core}/configmaps`, { metadata: { name: 'manifests' }, data });
  await deploy(space, { source: { type: 'configMap', configMap: 'manifests' }, leaseDuration: '120s' });
  const replica = await startReplica(space);
  await patiently(async () => expect(await shop.graphs()).toEqual(['operation.a']));

  const objects = await render({ monitoring: MONITORING });
  const { panels } = z
    .object({ panels: z.array(z.object({ targets: z.array(z.object({ expr: z.string() })) })) })
    .parse(JSON.parse(String(Row.parse(objects('ConfigMap').data)['meshops.json'])));
  const rules = panels
    .flatMap(({ targets }) => targets)
    .map(({ expr }, index) => ({ record: `panel${index}`, expr: expr.replace('$__rate_interval', '5m') }));
  const folder = scratch({ 'rules.yaml': stringify({ groups: [{ name: 'dashboard', rules }] }) });
  expect(await run('promtool', ['check', 'rules', join(folder, 'rules.yaml')])).toContain('SUCCESS');

  const used = new Set(JSON.stringify([rules, objects('PrometheusRule')]).match(/meshops_\w+/g));
  const metrics = await replica.get('/metrics');
  expect(used.size).toBeGreaterThan(8);
  for (const name of used) expect(metrics).toContain(`# TYPE ${name.replace(/_bucket$/, '')} `);
});
