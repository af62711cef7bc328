import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { parse } from 'hono/utils/cookie';
import { z } from 'zod';
import { bodyOf } from '../server.ts';
import { Text } from '../values.ts';

export interface SignIn {
  /** Guards every route that is mounted after it. */
  routes: Hono;
  expire: () => void;
}

const Credentials = z.object({ UserName: Text, Password: Text });

/** Without users, every call works and every sign-in fails. */
export function createSignIn(users: Record<string, string> | undefined): SignIn {
  const sessions = new Set<string | undefined>();
  const admits = (cookie = ''): boolean => !users || sessions.has(parse(cookie).SessionID);

  const routes = new Hono();
  routes
    .post('/1.0/Authenticate', async (c) => {
      const { UserName, Password } = await bodyOf(c, Credentials);
      if (!UserName) return c.json({ LoggedIn: false, Error: 'UserName is required.' });
      if (users?.[UserName] !== Password) return c.json({ LoggedIn: false, Error: 'Authentication failed.' });
      const SessionID = randomUUID();
      sessions.add(SessionID);
      c.header('Set-Cookie', `SessionID=${SessionID}; Path=/; HttpOnly`);
      return c.json({ LoggedIn: true, SessionID, UserID: 1 });
    })
    .use(async (c, next) =>
      admits(c.req.header('Cookie')) ? next() : c.json({ Error: 'Authentication required.', LoggedIn: false }, 401),
    );

  return { routes, expire: () => sessions.clear() };
}
