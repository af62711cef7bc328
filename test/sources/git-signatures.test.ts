import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { earlierIds, isolateGit, open, type Repository, repository, run, userConfig } from './repository.ts';
import { installed, scratch } from './scratch.ts';

isolateGit();

interface Key {
  format: string;
  id: string;
  /** As a file of signers lists it. */
  listed: string;
}

function sshKey(): Key {
  const id = join(scratch(), 'key');
  run('ssh-keygen', '-t', 'ed25519', '-N', '', '-f', id);
  return { format: 'ssh', id, listed: `test@example.com ${readFileSync(`${id}.pub`, 'utf8')}` };
}

/** Made in the user's own keyring, where it is fully trusted. */
function gpgKey(): Key {
  if (!process.env.GNUPGHOME?.includes('meshops-test-')) {
    const home = scratch();
    vi.stubEnv('GNUPGHOME', home);
    onTestFinished(() => void run('gpgconf', '--homedir', home, '--kill', 'gpg-agent'));
  }
  const flags = ['--batch', '--yes', '--passphrase=', '--status-fd=1'];
  const id = /KEY_CREATED \w (\w+)/.exec(run('gpg', ...flags, '--quick-generate-key', 'test', 'ed25519'))?.[1] ?? '';
  return { format: 'openpgp', id, listed: `${run('gpg', '--armor', '--export', id)}\n` };
}

function signed({ git, commit }: Repository, key: Key): string {
  git('config', 'gpg.format', key.format);
  return commit({ 'a.yaml': '1' }, `--gpg-sign=${key.id}`);
}

const fileOf = (text: string) => join(scratch({ signers: text }), 'signers');

const schemes = [
  { option: 'allowedSigners', newKey: sshKey, available: installed('ssh-keygen') },
  { option: 'gpgKeys', newKey: gpgKey, available: ['gpg', 'gpg-agent'].every(installed) },
] as const;

for (const { option, newKey, available } of schemes) {
  describe.skipIf(!available)(`with ${option}`, () => {
    it('accepts only commits by a listed key, also from history', async () => {
      const repo = repository();
      const [one, two, stranger] = [newKey(), newKey(), newKey()];
      const options = { url: repo.url, [option]: fileOf(one.listed + two.listed) };
      const first = signed(repo, one);
      const foreign = signed(repo, stranger);
      await expect(open(options).read()).rejects.toThrow('not signed by a listed key');
      const second = signed(repo, two);
      expect((await open(options).read()).id).toBe(second);

      repo.commit({});
      const unsigned = repo.commit({});
      const restarted = open(options);
      await expect(restarted.read()).rejects.toThrow(`at ${unsigned.slice(0, 12)}, the commit is not signed`);
      expect(await earlierIds(restarted)).toEqual([second, first]);
      for (const id of [foreign, unsigned]) await expect(restarted.history.recall(id)).rejects.toThrow('not signed');
    });

    it('refuses a commit that was altered after it was signed', async () => {
      const repo = repository();
      const key = newKey();
      const altered = `${repo.git('cat-file', 'commit', signed(repo, key))}d\n`;
      repo.git('update-ref', 'HEAD', repo.git('hash-object', '-w', '-t', 'commit', fileOf(altered)));
      await expect(open({ url: repo.url, [option]: fileOf(key.listed) }).read()).rejects.toThrow('not signed by');
    });

    it('stops accepting a commit when its key is taken off the list', async () => {
      const repo = repository();
      const key = newKey();
      signed(repo, key);
      const list = fileOf(key.listed);
      const source = open({ url: repo.url, [option]: list });
      await source.read();
      writeFileSync(list, newKey().listed);
      await expect(source.read()).rejects.toThrow('not signed by a listed key');
    });
  });
}

describe.skipIf(!schemes.every(({ available }) => available))('with both kinds of key', () => {
  it("accepts either when both are listed, and none on the user's own trust", async () => {
    const repo = repository();
    const [ssh, gpg] = [sshKey(), gpgKey()];
    const [bySsh, byGpg] = [signed(repo, ssh), signed(repo, gpg)];
    const [allowedSigners, gpgKeys] = [fileOf(ssh.listed), fileOf(gpg.listed)];
    userConfig(`[gpg "ssh"]\nallowedSignersFile = ${allowedSigners}\n`);
    const { url } = repo;
    for (const ref of [bySsh, byGpg]) expect((await open({ url, ref, allowedSigners, gpgKeys }).read()).id).toBe(ref);
    await expect(open({ url, ref: bySsh, gpgKeys }).read()).rejects.toThrow('not signed by');
    await expect(open({ url, ref: byGpg, allowedSigners }).read()).rejects.toThrow('not signed by');
  });

  it('refuses a revoked GPG key, and a file that holds no keys', async () => {
    const repo = repository();
    const key = gpgKey();
    signed(repo, key);
    const revocation = readFileSync(`${process.env.GNUPGHOME ?? ''}/openpgp-revocs.d/${key.id}.rev`, 'utf8');
    run('gpg', '--import', fileOf(revocation.replace(':-----', '-----')));
    const gpgKeys = fileOf(run('gpg', '--armor', '--export', key.id));
    await expect(open({ url: repo.url, gpgKeys }).read()).rejects.toThrow('not signed by');
    await expect(open({ url: repo.url, gpgKeys: fileOf('text') }).read()).rejects.toThrow('cannot import');
  });
});

it('accepts nothing when the list of signers is empty or absent', async () => {
  const { url, commit } = repository();
  commit({});
  await expect(open({ url, allowedSigners: fileOf('') }).read()).rejects.toThrow('not signed');
  await expect(open({ url, allowedSigners: '' }).read()).rejects.toThrow('no such file');
});
