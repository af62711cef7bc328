import { createHash, createHmac, timingSafeEqual } from 'node:crypto';

const PUSH_EVENTS = {
  'x-github-event': ['push'],
  'x-gitea-event': ['push'],
  'x-gitlab-event': ['Push Hook', 'Tag Push Hook'],
};

const SIGNING_TOKEN_PREFIX = 'whsec_';

/**
 * Checks a delivery from GitHub, GitLab or Gitea against the body as it was received. A replay passes, and does no
 * harm: all that a push does is wake the loop.
 */
export function isSignedPush(
  headers: Headers,
  body: Uint8Array,
  secret: string,
): 'push' | 'other-event' | 'bad-signature' {
  if (secret === '' || !isAuthentic(headers, body, secret)) return 'bad-signature';
  const isPush = Object.entries(PUSH_EVENTS).some(([header, events]) => events.includes(headers.get(header) ?? ''));
  return isPush ? 'push' : 'other-event';
}

function isAuthentic(headers: Headers, body: Uint8Array, secret: string): boolean {
  const sign = (data: Uint8Array | string): string => createHmac('sha256', secret).update(data).digest('hex');
  return (
    same(headers.get('x-hub-signature-256'), `sha256=${sign(body)}`) ||
    same(headers.get('x-gitea-signature'), sign(giteaPayload(headers, body))) ||
    same(headers.get('x-gitlab-token'), secret) ||
    hasStandardSignature(headers, body, secret)
  );
}

/** When Gitea sends a form, it signs the JSON inside it. GitHub signs the form. */
function giteaPayload(headers: Headers, body: Uint8Array): Uint8Array | string {
  if (headers.get('content-type') !== 'application/x-www-form-urlencoded') return body;
  return new URLSearchParams(new TextDecoder().decode(body)).get('payload') ?? body;
}

/** GitLab's signing token follows the Standard Webhooks specification. */
function hasStandardSignature(headers: Headers, body: Uint8Array, secret: string): boolean {
  const key = Buffer.from(secret.slice(SIGNING_TOKEN_PREFIX.length), 'base64');
  if (!secret.startsWith(SIGNING_TOKEN_PREFIX) || key.length === 0) return false;
  const preamble = `${headers.get('webhook-id') ?? ''}.${headers.get('webhook-timestamp') ?? ''}.`;
  const expected = `v1,${createHmac('sha256', key).update(preamble).update(body).digest('base64')}`;
  return (headers.get('webhook-signature') ?? '').split(' ').some((given) => same(given, expected));
}

/** Compares digests, so that the time taken tells neither the content nor the length. */
function same(header: string | null, expected: string): boolean {
  const sha256 = (text: string, encoding: BufferEncoding): Buffer =>
    createHash('sha256').update(text, encoding).digest();
  // A header's value holds one character for each byte that was sent.
  return header !== null && timingSafeEqual(sha256(header, 'latin1'), sha256(expected, 'utf8'));
}
