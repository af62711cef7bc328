import { backoff } from '../support/backoff.ts';

/** A request to a mesh, or to another service, that did not succeed. */
export class RequestError extends Error {
  readonly status: number | undefined;
  /** When the server asked not to be called again before, in epoch milliseconds. */
  readonly retryAt: number | undefined;

  constructor(message: string, details: { status?: number; retryAt?: number } = {}) {
    super(message);
    this.status = details.status;
    this.retryAt = details.retryAt;
  }
}

/** A failure that only a person, or a change to the manifests, can mend. */
export class NeedsAttention extends Error {}

const PASSING_CLIENT_ERRORS = new Set([401, 404, 408, 409, 425, 429]);

export function isWorthRetrying(error: unknown): boolean {
  if (error instanceof NeedsAttention) return false;
  const status = error instanceof RequestError ? error.status : undefined;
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
