import { scrypt } from 'node:crypto';
import { digest } from '../support/digest.ts';

const COST = { N: 2 ** 15, maxmem: 2 ** 26 };
const BYTES = 2;

const known = new Map<string, Promise<string>>();

/**
 * A mark that changes when the secrets do, but for one time in 65,536. It is salted, slow to compute and only 16 bits
 * long, so countless passwords fit any mark and it cannot confirm a guess.
 */
export function fingerprintOf(secrets: readonly string[], salt: string): Promise<string> {
  const key = digest([salt, secrets], 64);
  const mark =
    known.get(key) ??
    new Promise<string>((resolve, reject) => {
      scrypt(JSON.stringify(secrets), salt, BYTES, COST, (error, bytes) => {
        if (error) reject(error);
        else resolve(bytes.toString('hex'));
      });
    });
  known.set(key, mark);
  return mark;
}
