import { messageOf } from '../../support/redact.ts';
import { isNetworkFailure } from '../../support/transient.ts';

/** WriteConflict, and those of a shutdown or an election. */
const PASSING_CODES = new Set<unknown>([112, 91, 189, 10107, 11600, 11602, 13435, 13436]);

/** What MongoDB or its driver said, under the Connection's name. */
export class MongoFailure extends Error {
  constructor(connection: string, cause: unknown) {
    super(`${connection}: ${messageOf(cause)}`, { cause });
  }

  get code(): unknown {
    return codeOf(this.cause);
  }

  get isTransient(): boolean {
    for (let error = this.cause; error instanceof Error; error = error.cause)
      if (isNetworkFailure(error) || PASSING_CODES.has(codeOf(error))) return true;
    return false;
  }
}

function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
