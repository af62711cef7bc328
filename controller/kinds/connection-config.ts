import * as mongodb from '../connectors/mongodb/config.ts';
import { MONGODB } from '../connectors/mongodb/spec.ts';
import type { Fingerprint } from '../mesh/objects/connection.ts';
import { fingerprintOf } from '../secrets/fingerprint.ts';
import { isSecretReference, type SecretReference } from '../secrets/reference.ts';
import type { Secrets } from '../secrets/store.ts';
import { DRIVER_CONFIG_KEYS, driverKeyFor, TLS_KEYS } from '../sql/driver-config.ts';
import { isRecord } from '../support/collections.ts';
import { digest } from '../support/digest.ts';
import type { Diagnostic, Path } from '../support/diagnostic.ts';
import { conceal } from '../support/redact.ts';
import { suggest } from '../support/suggest.ts';

type Config = Readonly<Record<string, unknown>>;
/** A password that is typed into a manifest is handled with the same care as one that is not. */
type Secret = SecretReference | string;

const SECRET_KEY = /pass|pwd|secret|token|credential|apikey|privatekey/i;
const URL_WITH_PASSWORD = /:\/\/[^/\s:]*:[^/\s]*@|(password|pwd)=/i;

/** A copy of the config in which each secret is replaced. Keys come in sorted order. */
function mapSecrets(value: unknown, replace: (secret: Secret) => unknown, key = ''): unknown {
  if (isSecretReference(value)) return replace(value);
  if (Array.isArray(value)) return value.map((item) => mapSecrets(item, replace, key));
  if (isRecord(value)) {
    return Object.fromEntries(
      Object.keys(value)
        .sort()
        .map((name) => [name, mapSecrets(value[name], replace, name)]),
    );
  }
  const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  return text && (SECRET_KEY.test(key) || URL_WITH_PASSWORD.test(text)) ? replace(conceal(text)) : value;
}

function secretsIn(config: Config): Secret[] {
  const found: Secret[] = [];
  mapSecrets(config, (secret) => found.push(secret));
  return found;
}

function revealAll(config: Config, secrets: Secrets): Promise<string[]> {
  return Promise.all(secretsIn(config).map(async (secret) => (typeof secret === 'string' ? secret : secrets(secret))));
}

export function holdsSecret(config: Config): boolean {
  return secretsIn(config).length > 0;
}

export async function revealConfig(config: Config, secrets: Secrets): Promise<unknown> {
  const values = await revealAll(config, secrets);
  return mapSecrets(config, () => values.shift());
}

export function withoutSecrets(config: Config): unknown {
  return mapSecrets(config, () => null);
}

export async function fingerprintConfig(config: Config, secrets: Secrets, salt: string): Promise<Fingerprint> {
  const values = await revealAll(config, secrets).catch(() => []);
  return {
    settings: digest(withoutSecrets(config), 8),
    secrets: values.length ? await fingerprintOf(values, salt) : undefined,
  };
}

/** A mistyped reference would be sent to the database as it stands. */
export function configDiagnostics(value: unknown, path: Path = []): Diagnostic[] {
  if (!isRecord(value) || isSecretReference(value)) return [];
  if (/^(password|pass)$/i.test(String(path.at(-1))) || (path.length && ('secret' in value || 'age' in value))) {
    return [{ path, message: 'must be { secret: NAME } or { age: CIPHERTEXT }' }];
  }
  return Object.entries(value).flatMap(([key, inner]) => configDiagnostics(inner, [...path, key]));
}

/** A mistyped key would leave its setting out, and with `ssl` the encryption. A databeacon has keys of its own. */
export function driverConfigDiagnostics(config: Config, type: string | undefined, hasBeacon: boolean): Diagnostic[] {
  const keys = type === MONGODB ? mongodb.CONFIG_KEYS : DRIVER_CONFIG_KEYS;
  const unknown = (path: string[], known: readonly string[]): Diagnostic => ({
    path,
    message: `is not a setting of a worker's driver.${suggest(String(path.at(-1)), known) || ` Those are ${known.join(', ')}`}`,
  });
  return Object.entries(config).flatMap(([key, value]) => {
    const meant = driverKeyFor(key);
    if (!keys.includes(meant ?? key)) return hasBeacon && !/ssl|tls/i.test(key) ? [] : [unknown([key], keys)];
    if ((meant === 'host' || meant === 'port') && keys.includes('url') && 'url' in config)
      return [{ path: [key], message: 'cannot go with url, which has the address' }];
    if (meant !== 'ssl' || typeof value === 'boolean') return [];
    if (!isRecord(value)) return [{ path: [key], message: 'must be true, or have a ca' }];
    return Object.keys(value).flatMap((inner) => (TLS_KEYS.includes(inner) ? [] : [unknown([key, inner], TLS_KEYS)]));
  });
}
