/** The pause before the nth try, from 0: it doubles each time, and is jittered so that clients do not fall into step. */
export function backoff(attempt: number, firstMs: number, longestMs: number): number {
  return Math.min(firstMs * 2 ** attempt, longestMs) * (0.75 + Math.random() / 4);
}
