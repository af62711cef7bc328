import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../support/redact.ts';
import { type Git, GitFailure, GitStopped, type Settings } from './run.ts';

export interface SignerFiles {
  /** The path of an SSH `allowed_signers` file. */
  allowedSigners?: string;
  /** The path of a file of exported GPG public keys. */
  gpgKeys?: string;
}

/** The contents of those files. */
export interface Signers {
  ssh?: Buffer;
  gpg?: Buffer;
}

const IMPORT_LIMIT_MS = 60_000;

export async function loadSigners({ allowedSigners, gpgKeys }: SignerFiles): Promise<Signers> {
  const load = async (path?: string): Promise<Buffer | undefined> => (path === undefined ? path : readFile(path));
  return { ssh: await load(allowedSigners), gpg: await load(gpgKeys) };
}

/** Resolves if one of the signers signed the commit, or if none is asked for. The user's own keys count for nothing. */
export async function checkSignature(git: Git, commit: string, signers: Signers, closing: AbortSignal): Promise<void> {
  if (!signers.ssh && !signers.gpg) return;
  const [header = ''] = String(await git(['cat-file', 'commit', commit])).split('\n\n');
  if (!header.includes('\ngpgsig ')) throw new Error('the commit is not signed');

  const home = await mkdtemp(join(tmpdir(), 'meshops-keys-'));
  try {
    await git(['verify-commit', commit], await trustOnly(signers, home, closing));
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    throw new Error(`the commit is not signed by a listed key (${error.message})`, { cause: error });
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

async function trustOnly({ ssh, gpg }: Signers, home: string, signal: AbortSignal): Promise<Settings> {
  const sshFile = join(home, 'allowed_signers');
  const gpgFile = join(home, 'keys');
  await writeFile(sshFile, ssh ?? '');
  await writeFile(join(home, 'gpg.conf'), 'no-autostart\nno-auto-key-retrieve\ntrust-model always\n');
  if (gpg) {
    await writeFile(gpgFile, gpg);
    const args = ['--homedir', home, '--batch', '--import', gpgFile];
    await promisify(execFile)('gpg', args, { signal, timeout: IMPORT_LIMIT_MS }).catch((error: unknown) => {
      throw new GitStopped(`gpg cannot import the keys of --gpg-keys: ${messageOf(error).trim()}`);
    });
  }
  return {
    env: { GNUPGHOME: home },
    config: [
      ['gpg.ssh.allowedSignersFile', sshFile],
      ['gpg.ssh.program', 'ssh-keygen'],
      ['gpg.openpgp.program', 'gpg'],
      ['gpg.x509.program', 'false'],
      ['gpg.minTrustLevel', 'undefined'],
    ],
  };
}
