import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Database from 'libsql';
import { expect, it, onTestFinished } from 'vitest';
import { scratch, write } from '../sources/scratch.ts';
import { meshops, ROOT } from '../support/cli.ts';

const PAGE = readFileSync(join(ROOT, 'docs/modules.md'), 'utf8');
const FILES = Object.fromEntries(
  [...PAGE.matchAll(/as\s`([\w/.]+)`:\n\n```\w+\n([^]*?)```/g)].map(([, name = '', text = '']) => [name, text]),
);
const COMMANDS = [...PAGE.matchAll(/^meshops (.*)$/gm)].map(([, line = '']) => line.split(' '));
const CUSTOMERS = [1, 2, 3, 4, 5].map((id) => ({ id, name: `Customer ${id}` }));
const env = { MESHOPS_SECRET_CRM_TOKEN: 'your-token' };

/** Two customers to a page. Each of `troubles` answers one request for the second page. */
async function crm(troubles: ((response: ServerResponse) => void)[]) {
  const state = { customers: CUSTOMERS, total: CUSTOMERS.length };
  const server = createServer(({ url = '', headers }, response) => {
    const page = Number(url.split('page=')[1]);
    const trouble = page === 2 ? troubles.shift() : undefined;
    const items = state.customers.slice(page * 2 - 2, page * 2);
    if (headers.authorization !== 'Bearer your-token') response.writeHead(401).end();
    else if (trouble) trouble(response);
    else response.end(JSON.stringify({ items, total: state.total, hasMore: page * 2 < state.customers.length }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { state, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

it("the manual's files and commands work as they are written", async () => {
  const { state, url } = await crm([
    (response) => response.destroy(),
    (response) => response.writeHead(429, { 'retry-after': '1' }).end(),
    (response) => response.writeHead(503, { 'retry-after': new Date(0).toUTCString() }).end(),
  ]);
  const customers = String(FILES['manifests/customers.yaml']).replace('https://crm.example.com', url);
  const cwd = scratch({ ...FILES, 'manifests/customers.yaml': customers, 'lake.sqlite': '' });
  let printed = '';
  for (const args of COMMANDS) {
    const { code, stdout, stderr } = await meshops(args, { cwd, env });
    expect(code, stdout + stderr).toBe(0);
    printed += stdout + stderr;
  }
  expect(printed).toMatch(
    /fetch failed. Trying again in 500 ms[^]*429. Trying again in 1000 ms[^]*503. Trying again in 0 ms/,
  );
  expect(printed).toContain('2 passed');
  expect(JSON.parse(readFileSync(join(cwd, 'squares.json'), 'utf8'))).toContainEqual({ n: 5, square: 25 });

  const run = 'run customers -f manifests --modules-dir modules --local'.split(' ');
  const refused = await meshops(run, { cwd, env: { MESHOPS_SECRET_CRM_TOKEN: 'expired' } });
  expect(refused.stdout).toContain('answered 401');
  expect(refused.stderr).not.toContain('Trying again');
  state.customers = CUSTOMERS.slice(0, 4);
  expect((await meshops(run, { cwd, env })).stdout).toContain('it stated a total of 5 rows, and gave 4');

  const lake = new Database(join(cwd, 'lake.sqlite'));
  onTestFinished(() => void lake.close());
  expect(lake.prepare('SELECT id, name FROM customers').all()).toEqual(CUSTOMERS);
});

it("meshops/connector has the types of the manual's modules, and hides none of the package's files", async () => {
  const cwd = write(scratch(FILES), {
    'node_modules/meshops': { link: ROOT },
    'modules/wrong.mts': `import type { Read } from 'meshops/connector';
      // @ts-expect-error A total is a number.
      export const read: Read = ({ setTotal }) => (setTotal('5'), []);`,
  });
  const node = (...args: string[]) => promisify(execFile)(process.execPath, args, { cwd });
  const flags = '--noEmit --strict --checkJs --skipLibCheck --module nodenext --lib es2023 --types node'.split(' ');
  const modules = ['rest.mjs', 'store.mjs', 'wrong.mts'].map((name) => `modules/${name}`);
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const checked = await node(tsc, ...flags, '--typeRoots', join(ROOT, 'node_modules/@types'), ...modules).catch(
    (error: unknown) => error,
  );
  expect(checked).toMatchObject({ stdout: '' });

  const names = ['connector', 'package.json', 'schemas/meshops.json', 'crds/mappings.yaml'];
  const { stdout } = await node(
    '-p',
    `${JSON.stringify(names)}.map((name) => require.resolve('meshops/' + name)).length`,
  );
  expect(stdout).toContain('4');
});
