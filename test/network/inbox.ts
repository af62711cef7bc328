import { json } from 'node:stream/consumers';
import { Row } from '../contract/mesh.ts';
import { serve } from '../sources/http-server.ts';

/** A server that keeps what is posted to it. The first `failures` requests get a 503. */
export async function inbox(failures = 0) {
  const received: { path?: string; headers: Row; body: Row }[] = [];
  const url = await serve((request, response) => {
    void json(request).then((body) => {
      if (failures-- > 0) return response.writeHead(503).end();
      received.push({ path: request.url, headers: request.headers, body: Row.parse(body) });
      return response.end('ok');
    });
  });
  return { url, received };
}
