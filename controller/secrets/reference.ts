import { z } from 'zod';

const name = z.string().regex(/^\w[\w.-]{0,127}$/, 'must be letters, digits, "_", "-" and "."');
const ciphertext = z.string().regex(/^[A-Za-z0-9+/=\s]{100,}$/, 'must be the output of meshops encrypt');

/** Stands in a manifest for a value that must not be written there. */
export const secretReference = z.union(
  [z.strictObject({ secret: name }), z.strictObject({ age: ciphertext })],
  'must be { secret: NAME } or { age: CIPHERTEXT }',
);

export type SecretReference = z.infer<typeof secretReference>;

export function isSecretReference(value: unknown): value is SecretReference {
  return secretReference.safeParse(value).success;
}
