/** A failure that is likely to pass by itself, such as a deadlock or a server that is restarting. */
export class Transient extends Error {
  readonly isTransient = true;
}

/** A write may or may not have been done. Whatever the cause, the work is not to be repeated at once. */
export class InDoubt extends Error {
  readonly isTransient = false;
}

/** What the outermost error says that has an `isTransient`, among this one and its causes. */
export function isTransient(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return 'isTransient' in error && typeof error.isTransient === 'boolean'
    ? error.isTransient
    : isTransient(error.cause);
}

/** Not a name that does not resolve, nor a certificate that is not trusted. */
const NETWORK_CODES = new Set<unknown>([
  'ECONNREFUSED',
  'ECONNRESET',
  'ECONNABORTED',
  'EPIPE',
  'ETIMEDOUT',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'EAI_AGAIN',
  'UND_ERR_SOCKET',
  'UND_ERR_CONNECT_TIMEOUT',
]);

/** Whether a connection could not be made, or was lost. */
export function isNetworkFailure(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.some(isNetworkFailure);
  return error instanceof Error && 'code' in error && NETWORK_CODES.has(error.code);
}
