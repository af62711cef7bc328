import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseAllDocuments } from 'yaml';
import { pluralOf } from '../../controller/kubernetes/names.ts';
import { serve } from '../sources/http-server.ts';
import { scratch } from '../sources/scratch.ts';
import type { Doc } from '../support/manifests.ts';

/** A stand-in for an API server that lists these manifests, and keeps each status and Event that is written to it. */
export async function namespaceOf(yaml: string) {
  const items = parseAllDocuments(yaml).map((document) => {
    const { metadata, ...rest } = document.toJS() as Doc;
    const stamps = { uid: metadata.name, resourceVersion: '1', generation: 1, creationTimestamp: '' };
    return { ...rest, metadata: { ...metadata, ...stamps } };
  });
  const written = { statuses: [] as string[], events: [] as string[] };

  const server = await serve((request, response) => {
    const { pathname, searchParams } = new URL(String(request.url), 'http://localhost');
    const [plural, name] = pathname.replace(/.*\/namespaces\/\w+\//, '').split('/');
    const ofKind = items.filter(({ kind }) => pluralOf(kind) === plural);
    void text(request).then((body) => {
      if (searchParams.has('watch')) response.flushHeaders();
      else if (request.method === 'GET') response.end(JSON.stringify({ items: ofKind, metadata: {} }));
      else if (plural === 'events') response.end(String(written.events.push(body)));
      else {
        written.statuses.push(body);
        const { status } = JSON.parse(body) as { status: unknown };
        const item = ofKind.find(({ metadata }) => metadata.name === name) ?? {};
        response.end(JSON.stringify(Object.assign(item, { status })));
      }
    });
  });

  const config = JSON.stringify({
    clusters: [{ name: 'test', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'test', user: {} }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  });
  return { written, KUBECONFIG: join(scratch({ config }), 'config') };
}
