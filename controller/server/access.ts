import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { isLoopback } from '../support/loopback.ts';

const SHORTEST_TOKEN = 16;

/**
 * Guards whatever names resources and files. It goes by the address listened on, and not by the caller's: behind a
 * proxy or a sidecar, every caller seems to be local.
 */
export function access(host: string, token: string | undefined): MiddlewareHandler {
  if (token !== undefined && token.length < SHORTEST_TOKEN)
    throw new Error(`MESHOPS_PAGE_TOKEN needs at least ${SHORTEST_TOKEN} characters. Try: openssl rand -hex 24`);
  const isLocal = isLoopback(host);
  return async (c, next) => {
    // Any web site can point a name of its own at 127.0.0.1.
    if (isLocal && !isLoopback(new URL(c.req.url).hostname)) return c.notFound();
    if (!isLocal && token === undefined) return c.text('The page is off: MESHOPS_PAGE_TOKEN is not set.\n', 404);
    if (token !== undefined && !timingSafeEqual(hashed(tokenIn(c.req.header('authorization'))), hashed(token))) {
      c.header('www-authenticate', 'Basic realm="meshops", charset="UTF-8"');
      return c.text('Give the value of MESHOPS_PAGE_TOKEN as the password, with any user name.\n', 401);
    }
    return next();
  };
}

/** A program sends it as a bearer token, and a browser as the password of any user. */
function tokenIn(authorization = ''): string {
  const [, scheme = '', value = ''] = /^(basic|bearer) +(.*)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() !== 'basic') return value;
  const pair = Buffer.from(value, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}

/** Of one length, so that the comparison does not tell the token's. */
function hashed(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
