import { expect, it } from 'vitest';
import { graphId, graphIn } from '../../controller/mesh/objects/graph.ts';
import { plan } from '../../controller/reconcile/plan.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';

it('remembers nothing of the objects that an earlier plan was given', async () => {
  const shop = shopOn(await sandboxMesh());
  const docs = [shop.operation('copy')];
  await shop.apply(docs);
  const { desired, live, policy } = (await shop.apply(docs)).pass;
  const changes = () => plan(desired, live, policy).changes.map(({ action, cause }) => `${action}: ${cause}`);
  const id = graphId(shop.hash('Operation/copy'));
  expect(changes()).toEqual([]);

  Object.assign(graphIn(live.objects, id) ?? {}, { title: 'edited on the mesh' });
  expect(changes()).toEqual(['update: drift']);
  Object.assign(graphIn(desired.objects, id) ?? {}, { title: 'edited in the manifest' });
  expect(changes()).toEqual(['update: manifest']);
});
