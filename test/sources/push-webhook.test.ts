import { createHmac } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { isSignedPush } from '../../controller/server/push-webhook.ts';

// The example in GitHub's "Validating webhook deliveries".
const SECRET = "It's a Secret to Everybody";
const BODY = 'Hello, World!';
const SIGNATURE = '757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17';

function check(headers: Record<string, string>, body = BODY, secret = SECRET) {
  return isSignedPush(new Headers(headers), Buffer.from(body), secret);
}

describe.each([
  { forge: 'GitHub', header: 'X-Hub-Signature-256', proof: `sha256=${SIGNATURE}`, push: 'push', other: 'ping' },
  { forge: 'Gitea', header: 'X-Gitea-Signature', proof: SIGNATURE, push: 'push', other: 'issues' },
  { forge: 'Gitlab', header: 'X-Gitlab-Token', proof: SECRET, push: 'Push Hook', other: 'Issue Hook' },
])('a delivery from $forge', ({ forge, header, proof, push, other }) => {
  const event = `X-${forge}-Event`;

  it('is told apart by its event', () => {
    expect(check({ [header]: proof, [event]: push })).toBe('push');
    expect(check({ [header]: proof, [event]: other })).toBe('other-event');
  });

  it('is refused with a proof that is absent, cut, padded or for another secret', () => {
    expect(check({ [event]: push })).toBe('bad-signature');
    for (const wrong of ['', proof.slice(0, -1), `${proof}0`]) {
      expect(check({ [header]: wrong, [event]: push })).toBe('bad-signature');
    }
    expect(check({ [header]: proof, [event]: other }, BODY, 'another')).toBe('bad-signature');
  });
});

it('refuses a body that was changed', () => {
  const headers = { 'X-Hub-Signature-256': `sha256=${SIGNATURE}`, 'X-Gitea-Signature': SIGNATURE };
  expect(check(headers, `${BODY}\n`)).toBe('bad-signature');
});

it('refuses everything when the secret is empty', () => {
  expect(check({ 'X-Gitlab-Token': '', 'X-Gitlab-Event': 'Push Hook' }, BODY, '')).toBe('bad-signature');
});

it("takes Gitea's form, whose payload is what is signed", () => {
  const headers = { 'Content-Type': 'application/x-www-form-urlencoded', 'X-Gitea-Event': 'push' };
  expect(check({ ...headers, 'X-Gitea-Signature': SIGNATURE }, 'payload=Hello%2C+World%21')).toBe('push');
});

it("takes GitLab's tag push, and a token that is not ASCII", () => {
  const headers = { 'X-Gitlab-Token': Buffer.from('clé').toString('latin1'), 'X-Gitlab-Event': 'Tag Push Hook' };
  expect(check(headers, BODY, 'clé')).toBe('push');
});

it("takes GitLab's signing token", () => {
  const key = Buffer.alloc(32, 7);
  const secret = `whsec_${key.toString('base64')}`;
  const headers = {
    'X-Gitlab-Event': 'Push Hook',
    'webhook-id': 'id',
    'webhook-timestamp': '1700000000',
    'webhook-signature': `v1,old v1,${createHmac('sha256', key).update(`id.1700000000.${BODY}`).digest('base64')}`,
  };
  expect(check(headers, BODY, secret)).toBe('push');
  expect(check(headers, 'changed', secret)).toBe('bad-signature');
  expect(check({ ...headers, 'webhook-id': 'other' }, BODY, secret)).toBe('bad-signature');
});
