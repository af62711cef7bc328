import { access, constants } from 'node:fs/promises';
import { devNull } from 'node:os';
import { resolve } from 'node:path';
import { isLoopback } from '../../support/loopback.ts';
import { bypassesProxy, proxyVariable, withoutBrackets } from '../../support/proxy.ts';
import { conceal } from '../../support/redact.ts';
import type { Git, Settings } from './run.ts';
import type { Address } from './url.ts';

export interface Credentials {
  token?: string;
  username?: string;
  /** The path of a private key. */
  sshKey?: string;
  /** The path of a `known_hosts` file. */
  knownHosts?: string;
}

export function httpConfig(address: Address, given: Credentials): Settings['config'] {
  const { url } = address;
  if (!/^https?:/.test(url)) return [];
  const username = given.username || address.username;
  const password = conceal(given.token?.trim() ?? '') || address.password;
  if (password === undefined) return username ? [[`credential.${url}.username`, username]] : [];

  const { protocol, hostname } = new URL(url);
  const isPlain = protocol === 'http:';
  if (isPlain && !isLoopback(hostname)) {
    throw new Error(`Credentials would travel to ${hostname} unencrypted. Use an https:// URL.`);
  }
  const basic = conceal(Buffer.from(`${username ?? 'x-access-token'}:${password}`).toString('base64'));
  return [
    // An empty value clears what the user's own configuration has listed.
    ['credential.helper', ''],
    [`http.${url}.extraHeader`, ''],
    [`http.${url}.extraHeader`, `Authorization: Basic ${basic}`],
    // After a redirect git would send the header on to the new host.
    [`http.${url}.followRedirects`, 'false'],
    ...(isPlain ? [[`http.${url}.proxy`, ''] as const] : []),
  ];
}

/** Left alone, git overlooks HTTP_PROXY in capitals, sends loopback to a proxy, and knows fewer forms of NO_PROXY. */
export function proxyEnvironment({ url }: Address): Settings['env'] {
  if (!/^https?:/.test(url)) return {};
  const target = new URL(url);
  if (bypassesProxy(target)) return { no_proxy: `${withoutBrackets(target.hostname)},${proxyVariable('NO_PROXY')}` };
  const proxy = proxyVariable('HTTP_PROXY');
  return proxy && target.protocol === 'http:' ? { http_proxy: proxy } : {};
}

const STRICT = ['BatchMode=yes', 'StrictHostKeyChecking=yes', 'ConnectTimeout=30', 'ServerAliveInterval=20'];

/** Needed for any URL, since the user's `insteadOf` rules can turn it into an SSH one. */
export async function sshEnvironment(git: Git, { sshKey, knownHosts }: Credentials): Promise<Settings['env']> {
  const options = [...STRICT];
  if (sshKey !== undefined) {
    options.push(`IdentityFile=${await sshPath(sshKey)}`, 'IdentitiesOnly=yes', 'IdentityAgent=none');
  }
  if (knownHosts !== undefined) {
    options.push(`UserKnownHostsFile=${await sshPath(knownHosts)}`, `GlobalKnownHostsFile=${devNull}`);
    options.push('UpdateHostKeys=no');
  }

  let command = 'ssh';
  if (sshKey === undefined && knownHosts === undefined) {
    const own = process.env.GIT_SSH_COMMAND ?? String(await git(['config', '--default=', '--get', 'core.sshCommand']));
    // GIT_SSH names a program that need not know OpenSSH's options.
    if (!own.trim() && process.env.GIT_SSH) return {};
    command = own.trim() || command;
  }
  return { GIT_SSH_COMMAND: [command, ...options.map((option) => `-o ${shellQuoted(option)}`)].join(' ') };
}

// ssh carries on without a file that it cannot read, and then blames the server.
async function sshPath(path: string): Promise<string> {
  await access(path, constants.R_OK);
  return JSON.stringify(resolve(path).replaceAll('%', '%%'));
}

function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
