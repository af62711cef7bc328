import { resolve } from 'node:path';
import { conceal } from '../../support/redact.ts';

export interface Address {
  /** Holds no secret, and can be taken for neither an option nor a transport helper. */
  url: string;
  username?: string;
  password?: string;
}

const SCHEMES = ['https', 'http', 'ssh', 'git', 'file'];
export const ALLOWED_PROTOCOLS = SCHEMES.join(':');

const SCP_LIKE = /^(\w[\w.+-]*@)?(\w[\w.-]*|\[[\da-f:]+\]):[^:@-][^@]*$/i;
const LOCAL_PATH = /^([^:]*(\/|$)|[a-z]:[\\/])/i;

/** GitHub takes a token in the place of the user name. People's names are shorter. */
const TOKEN_AS_USERNAME = /^[\w-]{20,}$/;

export function parseAddress(text: string): Address {
  if (text === '' || text.startsWith('-') || /\p{Cc}/u.test(text)) throw malformed();
  if (!text.includes('://')) {
    if (LOCAL_PATH.test(text)) return { url: resolve(text) };
    if (SCP_LIKE.test(text)) return { url: text };
    throw malformed();
  }

  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !SCHEMES.includes(url.protocol.slice(0, -1))) throw malformed();
  if (url.protocol === 'file:') return { url: url.href };
  // A password with a bare "/", "?" or "#" in it spills over into what follows the host.
  if (url.search || url.hash || url.pathname.includes('@')) throw malformed();
  const username = decode(url.username);
  const password = decode(url.password);
  const host = decode(url.hostname);
  if (!url.protocol.startsWith('http')) {
    if (password) throw new Error('Only an HTTPS git URL can hold a password. For SSH, use --git-ssh-key.');
    if (host.startsWith('-') || username.startsWith('-')) throw malformed();
    return { url: url.href };
  }

  url.username = url.password = '';
  if (TOKEN_AS_USERNAME.test(username) && ['', 'x-oauth-basic'].includes(password)) {
    return { url: url.href, username: conceal(username), password };
  }
  return { url: url.href, username: username || undefined, password: conceal(password) || undefined };
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw malformed();
  }
}

// It does not quote the text: there is no telling which part of a malformed URL is the secret.
function malformed(): Error {
  return new Error(
    'The git URL must be https://HOST/PATH, ssh://USER@HOST/PATH, USER@HOST:PATH or a local path, ' +
      'with no query. Put a token in MESHOPS_GIT_TOKEN.',
  );
}
