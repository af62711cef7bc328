import { Hono } from 'hono';
import { z } from 'zod';
import { bodyOf } from '../server.ts';
import { mapValues, orJson, Row } from '../values.ts';
import { NewConnection, type Connection, type Connections } from './connections.ts';
import type { Endpoints } from './endpoints.ts';

const Config = orJson(Row);
const Changes = z
  .object({
    Name: z.string(),
    Type: z.string(),
    Description: z.string(),
    AutoConnect: z.coerce.boolean().transform(Number),
    Config,
  })
  .partial();

const MASK = '***';
const NOT_FOUND = 'Connection not found';
const isSecret = (key: string): boolean => ['password', 'Password', 'pass'].includes(key);

/** A databeacon's own API: the only way to change a connection. Its errors come as HTTP 200. */
export function connectionRoutes(connections: Connections, endpoints: Endpoints): Hono {
  function shown(connection: Connection): Row {
    const masked = mapValues(Config.parse(connection.Config), (value, key) => (isSecret(key) && value ? MASK : value));
    const Connected = connections.isLive(connection.IDBeaconConnection);
    return { ...connection, Config: JSON.stringify(masked), Connected };
  }

  const routes = new Hono();
  routes
    .get('/connections', (c) => {
      const Connections = connections.list().map(shown);
      return c.json({ Count: Connections.length, Connections });
    })
    .post('/connection', async (c) =>
      c.json({ Success: true, Connection: shown(connections.add(await bodyOf(c, NewConnection))) }),
    )
    .put('/connection/:id', async (c) => {
      const changes = await bodyOf(c, Changes);
      const connection = connections.get(Number(c.req.param('id')));
      if (!connection) return c.json({ Error: NOT_FOUND });
      const stored = Config.parse(connection.Config);
      const config = mapValues(changes.Config ?? stored, (value, key) =>
        isSecret(key) && value === MASK ? (stored[key] ?? value) : value,
      );
      const updated = connections.update(connection, { ...changes, Config: JSON.stringify(config) });
      return c.json({ Success: true, Connection: shown(updated) });
    })
    .post('/connection/:id/disconnect', (c) => {
      connections.disconnect(Number(c.req.param('id')));
      endpoints.release(Number(c.req.param('id')));
      return c.json({ Success: true, Status: 'Disconnected' });
    })
    .post('/connection/:id/connect', (c) => {
      const connection = connections.get(Number(c.req.param('id')));
      if (!connection) return c.json({ Success: false, Error: NOT_FOUND });
      const error = connections.connect(connection);
      connections.update(connection, { Status: error ? 'Failed' : 'Connected' });
      if (error) return c.json({ Success: false, Error: error });
      const EndpointsRestored = endpoints.restore(connection.IDBeaconConnection);
      return c.json({ Success: true, Status: 'Connected', EndpointsRestored });
    });
  return routes;
}
