import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { isolateGit, open, repository, run, userConfig } from './repository.ts';
import { installed, scratch, write } from './scratch.ts';

const SSHD = '/usr/sbin/sshd';
const canLogIn = () => !/nologin|false/.test(userInfo().shell ?? '');
const available = existsSync(SSHD) && ['ssh', 'ssh-keygen'].every(installed) && canLogIn();

isolateGit();

/** One sshd for each connection to a loopback port, so that none outlives the test. */
async function sshServer() {
  const folder = scratch();
  const awkward = write(join(folder, "it's 100% odd"), { empty: '' });
  const keys = { host: join(folder, 'host'), client: join(awkward, 'client'), stranger: join(folder, 'stranger') };
  for (const path of Object.values(keys)) run('ssh-keygen', '-t', 'ed25519', '-N', '', '-f', path);
  const publicKey = (path: string) => readFileSync(`${path}.pub`, 'utf8');
  const settings = [`HostKey ${keys.host}`, `AuthorizedKeysFile ${folder}/authorized`, 'StrictModes no'];
  write(folder, { authorized: publicKey(keys.client), config: `${settings.join('\n')}\n` });
  // Run by root, sshd needs the directory that its service would have made.
  if (process.getuid?.() === 0 && process.platform === 'linux') mkdirSync('/run/sshd', { recursive: true });

  const server = createServer({ pauseOnConnect: true }, (socket) => {
    spawn(SSHD, ['-i', '-e', '-f', join(folder, 'config')], { stdio: [socket, socket, 'ignore'] });
    socket.destroy();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const hostLine = (key: string) => `[127.0.0.1]:${port} ${publicKey(key)}`;
  write(awkward, { known: hostLine(keys.host), changed: hostLine(keys.stranger) });

  const { url, commit } = repository();
  const options = {
    url: `ssh://${userInfo().username}@127.0.0.1:${port}${url}`,
    sshKey: keys.client,
    knownHosts: join(awkward, 'known'),
  };
  return { id: commit({ 'a.yaml': '1' }), options, awkward, stranger: keys.stranger };
}

describe.skipIf(!available)('git over SSH', () => {
  it('reads with a key and known hosts', async () => {
    const { id, options } = await sshServer();
    expect((await open(options).read()).id).toBe(id);
  });

  it.each(['empty', 'changed'])('refuses a host when the known hosts are %s', async (name) => {
    const { options, awkward } = await sshServer();
    vi.stubEnv('GIT_SSH_COMMAND', 'ssh -o StrictHostKeyChecking=no');
    const source = open({ ...options, knownHosts: join(awkward, name) });
    await expect(source.read()).rejects.toThrow('Host key verification failed');
  });

  it('fails without a prompt when the key is refused, or is not there', async () => {
    const { options, stranger } = await sshServer();
    await expect(open({ ...options, sshKey: stranger }).read()).rejects.toThrow('Permission denied');
    await expect(open({ ...options, sshKey: `${stranger}-absent` }).read()).rejects.toThrow(/no such file.*absent/);
  });

  it("uses the user's own set-up when no key is given, and still checks the host", async () => {
    const { id, options } = await sshServer();
    const folder = scratch({ known: '' });
    const identity = `IdentityFile "${options.sshKey.replace('%', '%%')}"`;
    write(folder, { config: `${identity}\nUserKnownHostsFile ${folder}/known\nStrictHostKeyChecking no\n` });
    userConfig(`[core]\nsshCommand = ssh -F ${folder}/config\n`);
    await expect(open({ url: options.url }).read()).rejects.toThrow('Host key verification failed');
    write(folder, { known: readFileSync(options.knownHosts) });
    expect((await open({ url: options.url }).read()).id).toBe(id);
  });
});
