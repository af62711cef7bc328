import { pino } from 'pino';
import { expect, it, onTestFinished, vi } from 'vitest';
import { secretsFrom } from '../../controller/secrets/store.ts';
import { logging } from '../../controller/server/log.ts';
import type { ManifestSource, Revision } from '../../controller/sources/source.ts';
import { control } from '../support/controller.ts';
import { doc, table } from '../support/manifests.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { shopOn, type Shop } from '../support/shop.ts';
import { editByHand } from './edits.ts';
import { saboteur } from './faults.ts';
import { SEEDS, story, type Commit } from './story.ts';

const SECRETS = { HUB: 'hub-s3cret', TOKEN: 'token-s3cret', DB0: 'first-s3cret', DB1: 'second-s3cret' };
const MINUTE = 60_000;

type Mesh = Awaited<ReturnType<typeof sandboxMesh>>;

function manifests(mesh: Mesh, shop: Shop, { resources, columns, password }: Commit) {
  const extra = Object.fromEntries(Array.from({ length: columns }, (_, n) => [`Extra${n}`, 'string']));
  return [
    shop.project({ prune: { maxPercent: 100 } }),
    doc('Mesh', 'main', {
      url: mesh.url,
      auth: { username: 'meshops', password: { secret: 'HUB' } },
      mapper: { url: mesh.mapperUrl, token: { secret: 'TOKEN' } },
    }),
    shop.connection('lake', {
      beaconUrl: mesh.beaconUrl('lake-databeacon'),
      config: { SQLiteFilePath: 'lake.sqlite', password: { secret: `DB${password}` } },
    }),
    doc('Schema', 'lake', {
      connection: 'lake',
      tables: [table('Copy', { Title: 'string', Genre: 'string', Year: 'integer', ...extra })],
    }),
    shop.dashboard('always'),
    ...resources.map(({ kind, name, description, ...timing }) =>
      kind === 'Dashboard'
        ? shop.dashboard(name, { title: description })
        : shop[kind === 'Mapping' ? 'mapping' : 'operation'](name, { description, ...timing }),
    ),
  ];
}

/** What the mesh should hold, worked out with none of meshops's code. */
function expected({ resources }: Commit) {
  const all = (...kinds: string[]) => resources.filter(({ kind }) => kinds.includes(kind));
  const graph = ({ kind, name }: Commit['resources'][number]) => `${kind.toLowerCase()}.${name}`;
  return {
    graphs: all('Operation', 'Mapping').map(graph).sort(),
    schedules: all('Operation', 'Mapping')
      .flatMap((one) => (one.schedule ? `${graph(one)} ${one.schedule}${one.suspend ? ' stopped' : ''}` : []))
      .sort(),
    operations: all('Operation')
      .map(({ name, description }) => `${name} ${description}`)
      .sort(),
    dashboards: ['always', ...all('Dashboard').map(({ name }) => name)].sort(),
    mappings: all('Mapping')
      .map(({ name }) => name)
      .sort(),
  };
}

async function observed(shop: Shop) {
  return {
    graphs: await shop.graphs(),
    schedules: await shop.schedules(),
    operations: (await shop.configRows()).map(({ Hash, Description }) => `${String(Hash)} ${String(Description)}`),
    dashboards: (await shop.configRows('DashboardConfig')).map(({ Hash }) => Hash),
    mappings: (await shop.savedMappings()).map(({ Name }) => Name).sort(),
  };
}

/** Adds a graph and a row that are not the Project's. Gives a function that reads them. */
async function addStrangers(mesh: Mesh) {
  await mesh.save({ Hash: 'stranger', Name: 'a', Graph: { Nodes: [], Connections: [] } });
  await mesh.configs('POST', 'OperationConfig', { Scope: 'elsewhere', Hash: 'a', Name: 'a' });
  return async () => [
    (await mesh.call('GET', '/Operation/stranger')).body,
    await mesh.sql('configs-databeacon', 'platform-configs', "SELECT * FROM OperationConfig WHERE Scope = 'elsewhere'"),
  ];
}

it.each(SEEDS)('once the faults of seed %i stop, the mesh equals the manifests', async (seed) => {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const mesh = await sandboxMesh({ users: { meshops: SECRETS.HUB }, mapperToken: SECRETS.TOKEN });
  const shop = shopOn(mesh, {}, 'shop');
  for (const [name, value] of Object.entries(SECRETS)) shop.env[`MESHOPS_SECRET_${name}`] = value;
  const strangers = await addStrangers(mesh);
  const untouched = await strangers();

  const revisions: Revision[] = [];
  const source: ManifestSource = {
    name: 'commits',
    read: () => Promise.resolve(revisions.at(-1) as Revision),
    close: () => Promise.resolve(),
    history: {
      async *earlier() {
        yield* await Promise.resolve(revisions.slice(0, -1).reverse());
      },
      recall: (id) => Promise.resolve(revisions[Number(id)] as Revision),
    },
  };
  const lines: string[] = [];
  const log = logging(pino({ level: 'debug' }, { write: (line) => void lines.push(line) }));
  let controller: ReturnType<typeof control> | undefined;
  let ended: (value?: unknown) => void = () => undefined;
  const faults = saboteur(mesh, () => {
    ended(controller?.stop(0));
    controller = undefined;
  });

  /** Commits, and waits until the controller has had a pass at that commit, or has been killed. */
  async function push(commit: Commit) {
    const id = String(revisions.length);
    const text = shop.yaml(manifests(mesh, shop, commit)) + (commit.broken ? '\n  broken: [' : '');
    revisions.push({ id, files: [{ path: 'all.yaml', bytes: Buffer.from(text) }] });
    const end = new Promise((resolve) => (ended = resolve));
    controller?.wake();
    controller ??= control(source, {
      secrets: secretsFrom({ env: shop.env }),
      intervalMs: 60 * MINUTE,
      emit(event) {
        log(event);
        const latest = String(revisions.length - 1);
        if (event.type === 'pass' && event.status.revision === latest) ended();
        if (event.type === 'source' && event.status.revision === latest && event.status.state !== 'ready') ended();
      },
    });
    await end;
  }

  let last: Commit = { resources: [], columns: 0, password: 0, broken: false };
  for (const { commit = last, edits, faults: planned, minutes } of story(seed)) {
    for (const edit of edits) await editByHand(mesh, shop, edit);
    vi.setSystemTime(Date.now() + minutes * MINUTE);
    const logged = lines.length;
    const misrouted = await faults.during(planned, () => push((last = commit)));
    if (misrouted && !commit.broken) expect(lines.slice(logged).join('')).toContain('another beacon');
    if (minutes) await faults.serveLate();
  }

  await faults.serveLate();
  last = { ...last, broken: false };
  // A pass that a fault has touched may still be going, and a write that failed in it is held back for a while.
  for (const minutes of [0, 120]) {
    vi.setSystemTime(Date.now() + minutes * MINUTE);
    await push(last);
  }
  expect(controller?.mesh()?.error).toBeUndefined();
  expect(controller?.mesh()?.resources.filter(({ state }) => state !== 'in-sync')).toEqual([]);
  expect(await observed(shop)).toEqual(expected(last));
  expect((await shop.plan(manifests(mesh, shop, last))).lines).toEqual([]);
  expect(await strangers()).toEqual(untouched);
  expect(JSON.stringify([lines, controller?.mesh(), await mesh.list('/Operation')])).not.toContain('s3cret');
});
