import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../sources/repository.ts';
import { scratch } from '../sources/scratch.ts';

/** A private certificate authority, and a certificate from it for the given names. */
export function privateAuthority(names = 'DNS:service.test,DNS:localhost,IP:127.0.0.1') {
  const folder = scratch();
  const file = (name: string) => join(folder, name);
  const issue = (name: string, ...more: string[]) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', file(`${name}.key`)];
    run('openssl', 'req', '-x509', ...key, '-out', file(`${name}.crt`), '-subj', `/CN=${name}`, ...more);
  };
  issue('ca');
  issue('server', '-CA', file('ca.crt'), '-CAkey', file('ca.key'), '-addext', `subjectAltName=${names}`);
  const tls = { key: readFileSync(file('server.key')), cert: readFileSync(file('server.crt')) };
  return { caFile: file('ca.crt'), tls };
}
