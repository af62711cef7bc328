import { backoff } from '../support/backoff.ts';
import { through, type Proxy } from '../support/proxy.ts';
import { messageOf } from '../support/redact.ts';
import { isNetworkFailure } from '../support/transient.ts';

/** How OpenSSL says that it knows no authority that signed a certificate. */
const UNTRUSTED = /self.signed certificate|unable to (verify the first|get local issuer) certificate/;

/** A request to a mesh, or to another service, that did not succeed. */
export class RequestError extends Error {
  readonly status: number | undefined;
  /** When the server asked not to be called again before, in epoch milliseconds. */
  readonly retryAt: number | undefined;
  /** Whether a server or a beacon is likely to be restarting. */
  readonly isTransient: boolean;

  constructor(message: string, details: { status?: number; retryAt?: number; isTransient?: boolean } = {}) {
    super(message);
    this.status = details.status;
    this.retryAt = details.retryAt;
    this.isTransient = details.isTransient ?? (details.status === 502 || details.status === 503);
  }
}

/** For a request that got no whole reply. */
export function noAnswer(origin: string, error: unknown, proxy?: Proxy): RequestError {
  // A refused connection to a name with several addresses is an AggregateError with no message.
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  const advice = UNTRUSTED.test(cause) ? '. For a private certificate authority, set NODE_EXTRA_CA_CERTS' : '';
  return new RequestError(`no answer from ${origin}${through(proxy)}: ${cause}${advice}`, {
    isTransient: isNetworkFailure(error),
  });
}

/** For a beacon that is not on the hub, or has left it during a request. */
export function beaconAway(message: string): RequestError {
  return new RequestError(message, { isTransient: true });
}

/** A failure that only a person, or a change to the manifests, can mend. */
export class NeedsAttention extends Error {}

const PASSING_CLIENT_ERRORS = new Set([401, 404, 408, 409, 425, 429]);

export function isWorthRetrying(error: unknown): boolean {
  if (error instanceof NeedsAttention) return false;
  if (!(error instanceof RequestError)) return true;
  const { status, retryAt } = error;
  // GitHub tells of a rate limit with a 403 and a `Retry-After`.
  if (retryAt !== undefined) return true;
  return status === undefined || status >= 500 || status < 400 || PASSING_CLIENT_ERRORS.has(status);
}

/** How long to wait after the nth failure in a row, from 0: from a second to five minutes, or as the server asked. */
export function retryPause(error: unknown, attempt: number): number {
  const asked = error instanceof RequestError ? (error.retryAt ?? 0) - Date.now() : 0;
  return Math.max(asked, backoff(attempt, 1000, 300_000));
}

/** For deletions: what is gone already is a success. */
export function ignoreMissing(error: unknown): void {
  if (!(error instanceof RequestError && error.status === 404)) throw error;
}
