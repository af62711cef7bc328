import { onTestFinished } from 'vitest';
import { Registry } from 'prom-client';
import type { FleetView, LineageView, MeshView } from '../../controller/page/api.ts';
import { createStatusCache } from '../../controller/server/status-cache.ts';
import { serve, type ServerSettings } from '../../controller/server/server.ts';
import { directorySource } from '../../controller/sources/directory.ts';
import type { ManifestSource } from '../../controller/sources/source.ts';
import { directory } from '../support/cli.ts';
import { control } from '../support/controller.ts';
import { annotated, of, type Doc } from '../support/manifests.ts';
import { eventually, sandboxMesh } from '../support/mesh.ts';
import { shopOn, type Shop } from '../support/shop.ts';

export const TOKEN = 'a-token:long-enough-é';
/** An interval after which nothing in a test can be put down to it. */
export const HOUR = 3_600_000;
export const MARKUP = '<img src=x onerror=alert(1)>';

/** A controller on a source or the text of some manifests, and its server. */
export async function site(from: string | ManifestSource, settings: Partial<ServerSettings> = {}, intervalMs = 200) {
  const files = directory({ 'all.yaml': typeof from === 'string' ? from : '' });
  const statusCache = createStatusCache();
  const source = typeof from === 'string' ? directorySource(files.path) : from;
  const controller = control(source, { emit: statusCache.observe, intervalMs });
  const status = () => ({ ready: true, source: controller.source(), meshes: [] });
  async function listen(port = 0) {
    const base = { host: '127.0.0.1', registry: new Registry(), wake: () => undefined, webhookSecret: undefined };
    const server = await serve({ ...base, port, statusCache, status, ...settings });
    onTestFinished(server.close);
    return server;
  }
  const { url: address, close } = await listen();
  const { port } = new URL(address);
  const url = `http://127.0.0.1:${port}`;
  async function get<View>(path: string) {
    const response = await fetch(url + path);
    if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
    return (await response.json()) as View;
  }
  return {
    ...{ url, close, controller },
    reopen: () => listen(Number(port)),
    write: (text: string) => files.write('all.yaml', text),
    fleet: () => get<FleetView>('/api/fleet'),
    mesh: (query = '') => get<MeshView>(`/api/meshes/main${query}`),
    lineage: () => get<LineageView>('/api/meshes/main/lineage'),
  };
}

/** The manifests of a shop on a sandbox, with these resources applied already. */
export async function appliedShop(resources: (shop: Shop) => Doc[] = () => []) {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh, {}, 'shop');
  const docs = resources(shop);
  await shop.apply(docs);
  return { mesh, shop, docs };
}

/** A mesh with a blocked resource, a pending change whose text is markup, a run that failed, and one that did not. */
export async function troubledSite() {
  const collapsing = { GUIDTemplate: `genre-${of('Genre')}`, Mappings: { Title: of('Title') } };
  const moving = (shop: Shop) => [shop.operation('copy'), shop.mapping('genres', { mappingConfiguration: collapsing })];
  const { mesh, shop } = await appliedShop((one) => [...moving(one), one.dashboard('sales', { title: 'Sales' })]);
  await shop.insert('shop', 'Book', [{ Title: 'x' }, { Title: 'y' }]);
  await shop.run('Operation/copy');
  await shop.run('Mapping/genres');
  const docs = [
    ...moving(shop),
    annotated(shop.dashboard('sales', { title: MARKUP }), { reconcile: 'paused' }),
    shop.dashboard('broken', { layout: { type: 'list-paged', connection: 'lake', table: 'Nope' } }),
  ];
  const running = await site(shop.yaml(docs));
  await eventually(running.mesh);
  return { ...running, shop, docs, sandbox: mesh };
}
