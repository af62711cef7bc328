import { unescape } from 'node:querystring';
import type { MongoClientOptions } from 'mongodb';
import { DRIVER_CONFIG_KEYS, parseDriverConfig } from '../../sql/driver-config.ts';
import { isRecord } from '../../support/collections.ts';
import { conceal } from '../../support/redact.ts';

const USUAL_PORT = 27_017;
const URL_PARTS = /^mongodb(?:\+srv)?:\/\/(?:[^:/]*:(?<password>.*)@)?[^/?]*(?:\/(?<database>[^?]*))?/;

export const CONFIG_KEYS = [...DRIVER_CONFIG_KEYS.filter((key) => key !== 'SQLiteFilePath'), 'authSource', 'url'];

export interface Address {
  url: string;
  database: string;
  options: MongoClientOptions;
}

/** From a Connection's config, with its secrets filled in. What it says beside `url` overrides that. */
export function addressIn(config: unknown): Address {
  const { host, port = USUAL_PORT, database, user, password, ssl } = parseDriverConfig(config);
  const { url, authSource } = isRecord(config) ? config : {};
  const options: MongoClientOptions = {
    ...(user !== undefined && { auth: { username: user, password } }),
    ...(typeof authSource === 'string' && { authSource }),
    ...(ssl && { tls: true, ...ssl }),
  };
  const given = typeof url === 'string' ? partsOf(url.trim()) : undefined;
  const name = database ?? given?.database;
  if (!name) throw new Error('its config needs a database');
  if (given) return { url: given.url, database: name, options };
  // A replica set may know its members by names that the worker cannot reach.
  const own = `mongodb://${host.includes(':') ? `[${host}]` : host}:${port}`;
  return { url: own, database: name, options: { ...options, directConnection: true } };
}

function partsOf(url: string): { url: string; database: string } {
  const parts = URL_PARTS.exec(url)?.groups;
  if (!parts) throw new Error('its config.url must begin with mongodb:// or mongodb+srv://');
  const { password = '', database = '' } = parts;
  // The driver's errors can quote a part of the URL.
  conceal(password);
  conceal(unescape(password));
  if (/[/?#@]/.test(password))
    throw new Error('its config.url has /, ?, # or @ in the password. Percent-encode it, or give user and password');
  if (/[?&]tls(Insecure|AllowInvalid\w+)=(?!false)/i.test(unescape(url)))
    throw new Error("its config.url turns off the check of the server's certificate. Give ssl: { ca: PEM } instead");
  return { url, database: unescape(database) };
}
