import { BlockList, isIP } from 'node:net';
import { unescape } from 'node:querystring';
import { isLoopback } from './loopback.ts';
import { conceal } from './redact.ts';

export interface Proxy {
  /** With its credentials. */
  url: URL;
  /** What a request to the proxy carries to sign in to it. */
  headers: Record<string, string>;
}

/** The proxy that the environment names for an http(s) URL. Throws when its variable holds no usable address. */
export function proxyFor(target: URL): Proxy | undefined {
  const name = target.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const address = proxyVariable(name);
  if (!address || bypassesProxy(target)) return undefined;

  const url = URL.parse(address.includes('://') ? address : `http://${address}`);
  // A password with a bare "/", "?" or "#" in it spills over into what follows the host. So nothing is quoted.
  if (!url || !/^https?:$/.test(url.protocol) || (url.pathname + url.search + url.hash).includes('@')) {
    throw new Error(
      `${name} must be http://HOST:PORT or https://HOST:PORT, with any user name and password percent-encoded. ` +
        `To go without a proxy, add ${target.hostname} to NO_PROXY`,
    );
  }
  if (!url.username) return { url, headers: {} };
  const login = Buffer.from(`${unescape(url.username)}:${conceal(unescape(url.password))}`).toString('base64');
  return { url, headers: { 'proxy-authorization': `Basic ${conceal(login)}` } };
}

/** For a message: the words that name a request's proxy, if it had one. */
export function through(proxy: Proxy | undefined): string {
  return proxy ? ` through the proxy ${proxy.url.host}` : '';
}

/** Loopback always does: to a proxy, it would mean the proxy's own machine. */
export function bypassesProxy(target: URL): boolean {
  const entries =
    proxyVariable('NO_PROXY')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return isLoopback(target.hostname) || entries.some((entry) => covers(entry, target));
}

/** As with curl, the name in lower case comes first. */
export function proxyVariable(name: 'HTTP_PROXY' | 'HTTPS_PROXY' | 'NO_PROXY'): string {
  return process.env[name.toLowerCase()]?.trim() || process.env[name]?.trim() || '';
}

/** An entry of NO_PROXY is `*`, a range of addresses, or an address or domain with or without a port. */
function covers(entry: string, target: URL): boolean {
  if (entry === '*') return true;
  const host = withoutBrackets(target.hostname);
  if (entry.includes('/')) return isInRange(host, entry);

  const [, name = entry, port] = isIP(entry) ? [] : (/^(.+):(\d+)$/.exec(entry) ?? []);
  if (port !== undefined && port !== portOf(target)) return false;
  const listed = withoutBrackets(name).replace(/^\*?\./, '');
  return host === listed || (!isIP(host) && host.endsWith(`.${listed}`));
}

function isInRange(host: string, range: string): boolean {
  const [, network = '', prefix] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const version = isIP(network);
  if (!version || version !== isIP(host) || Number(prefix) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const addresses = new BlockList();
  addresses.addSubnet(network, Number(prefix), family);
  return addresses.check(host, family);
}

export function portOf({ port, protocol }: URL): string {
  return port || (protocol === 'https:' ? '443' : '80');
}

/** A URL writes an IPv6 address in brackets, and a socket takes it bare. */
export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}
