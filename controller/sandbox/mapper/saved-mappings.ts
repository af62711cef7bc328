import { Hono } from 'hono';
import { sqlNow } from '../clock.ts';
import { bodyOf } from '../server.ts';
import { newRecord, type Store } from '../store.ts';
import { isNil, mapValues, Row } from '../values.ts';

const BLANK: Row = {
  Name: 'Untitled Mapping',
  Description: '',
  SourceBeaconName: '',
  SourceConnectionHash: '',
  SourceEntity: '',
  TargetBeaconName: '',
  TargetConnectionHash: '',
  TargetEntity: '',
  MappingConfiguration: '{}',
  FlowDiagramState: '{}',
  Scope: '',
};

/** Unknown fields are dropped, and objects are stored as JSON text. */
const fields = (body: Row, earlier: Row): Row =>
  mapValues(BLANK, (_blank, name) => {
    const value = body[name];
    if (isNil(value)) return earlier[name];
    return typeof value === 'string' ? value : JSON.stringify(value);
  });

/** Mappings have no unique key, so a repeated POST makes a duplicate. */
export function savedMappingRoutes(store: Store, token: string | undefined): Hono {
  const mappings = store.shelf('mappings', Row);

  const routes = new Hono();
  routes
    .use(async (c, next) => {
      if (!token || c.req.method === 'GET' || c.req.header('Authorization') === `Bearer ${token}`) return next();
      return c.json({ Error: 'Unauthorized: writes under /mapper need a bearer token.' }, 401);
    })
    .get('/mappings', (c) => {
      const scope = c.req.query('scope') ?? '';
      const Mappings = mappings.list().filter(({ Deleted, Scope }) => !Deleted && (scope === '*' || Scope === scope));
      return c.json({ Count: Mappings.length, Mappings });
    })
    .post('/mappings', async (c) => {
      const posted = fields(await bodyOf(c, Row), { ...BLANK, Scope: c.req.query('scope')?.replace(/^\*$/, '') ?? '' });
      const id = mappings.list().length + 1;
      const Mapping = mappings.put(id, { IDMappingConfig: id, ...newRecord('MappingConfig'), ...posted });
      return c.json({ Success: true, Mapping });
    })
    .put('/mapping/:id', async (c) => {
      const body = await bodyOf(c, Row);
      const earlier = mappings.get(c.req.param('id'));
      if (!earlier || earlier.Deleted) return c.json({ Error: 'Mapping not found' }, 404);
      const Mapping = mappings.put(c.req.param('id'), { ...earlier, ...fields(body, earlier), UpdateDate: sqlNow() });
      return c.json({ Success: true, Mapping });
    })
    .delete('/mapping/:id', (c) => {
      const earlier = mappings.get(c.req.param('id'));
      if (earlier) mappings.put(c.req.param('id'), { ...earlier, Deleted: 1 });
      return c.json({ Success: true });
    });
  return routes;
}
