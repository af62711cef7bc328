import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { z } from 'zod';
import { isRecord } from '../../support/collections.ts';
import { Inexpressible, shaped, type Drafts, type Origin, type Remark } from '../drafts.ts';
import { isEmpty, withoutEmpty } from '../unknown-keys.ts';
import { mongoConnection, mongoSettings } from './beetl-mongodb.ts';
import type { ConvertSettings } from './conversion.ts';

/** By Beetl's name for a source type, in lower case: the beacon's name for it, and its key for the host. */
const DATABASES = new Map([
  ['postgresql', { type: 'PostgreSQL', hostKey: 'host' }],
  ['mysql', { type: 'MySQL', hostKey: 'host' }],
  ['sqlserver', { type: 'MSSQL', hostKey: 'server' }],
]);

export const beetlSource = z.strictObject({
  name: z.string(),
  type: z.string(),
  connection: z
    .record(z.string(), z.unknown())
    .default({})
    // Beetl's manual has them under `settings`.
    .transform(({ settings, ...others }): Record<string, unknown> => ({
      ...others,
      ...(isRecord(settings) ? settings : { settings }),
    })),
});
type BeetlSource = z.infer<typeof beetlSource>;

/** What a side of a Mapping can be made of; or, as text, why the source can be none. */
export type Place =
  | { connection: string; isMongo?: boolean }
  | { file: string; sheet?: string; delimiter?: string; encoding?: string }
  | string;

const word = z.union([z.string(), z.number()]).transform(String).optional();
const address = z.object({ host: word, port: word, username: word, password: word, database: word });
type Address = z.infer<typeof address>;

const fileSettings = z.object({ path: z.string(), sheet_name: word, delimiter: word, encoding: word });

export function placeOf(source: BeetlSource, origin: Origin, drafts: Drafts, settings: ConvertSettings): Place {
  const database = DATABASES.get(source.type.toLowerCase());
  const lost = `"${source.name}" is left out`;
  if (database) {
    const name = drafts.name('Connection', source.name);
    drafts.add(origin, (remark) => {
      const found = addressOf(source.connection, remark);
      const recipe = found && { type: database.type, config: configOf(found, database.hostKey, name, remark) };
      const beaconUrl = recipe && settings.beaconUrl;
      if (!found)
        remark(`its address is not one that meshops reads. Give it type: ${database.type} and a config`, 'to do');
      else if (found.password && !beaconUrl) remark('set beaconUrl, so that the password bypasses the hub', 'to do');
      return { kind: 'Connection', metadata: { name }, spec: { beacon: settings.beacon, beaconUrl, ...recipe } };
    });
    return { connection: name };
  }
  if (/^mongodb$/i.test(source.type)) return mongoPlace(source, origin, drafts);
  if (/^(csv|excel)$/i.test(source.type)) {
    return (
      drafts.attempt(origin, () => fileOf(source, (message, level) => drafts.note(origin, message, level))) ?? lost
    );
  }
  drafts.note(
    origin,
    `a Mapping reads and writes SQL databases, MongoDB and CSV and xlsx files, and this is of type ${source.type}`,
  );
  return lost;
}

function mongoPlace({ name: own, connection }: BeetlSource, origin: Origin, drafts: Drafts): Place {
  const name = drafts.name('Connection', own);
  const given = withoutEmpty(connection);
  drafts.add(origin, (remark) => {
    remarkOnOthers(Object.keys(given), Object.keys(mongoSettings.shape), remark);
    const spec = mongoConnection(mongoSettings.parse(given), (setting) => secretFor(name, setting, remark), remark);
    return { kind: 'Connection', metadata: { name }, spec };
  });
  return { connection: name, isMongo: true };
}

function secretFor(connection: string, setting: string, remark: Remark): { secret: string } {
  const secret = `${connection.replaceAll('-', '_')}_${setting}`.toUpperCase();
  remark(`its ${setting} was not copied. Put it in MESHOPS_SECRET_${secret}`, 'to do');
  return { secret };
}

function fileOf({ connection }: BeetlSource, remark: Remark): Place {
  const { path, sheet_name: sheet, delimiter, encoding } = shaped(fileSettings, connection);
  if (/^\w{2,}:\/\//.test(path))
    throw new Inexpressible("its path is a URL, and a Mapping reads only the worker's files");
  const whole = posix.normalize(path.replaceAll('\\', '/'));
  const file = /^(\/|\w:|\.\.\/)/.test(whole) ? posix.basename(whole) : whole;
  remark(`it is now ${file} in the worker's --files-dir`, 'to do');
  remarkOnOthers(Object.keys(withoutEmpty(connection)), Object.keys(fileSettings.shape), remark);
  return { file, sheet, delimiter, encoding: /^utf-?8/i.test(encoding ?? 'utf8') ? undefined : encoding };
}

function addressOf(connection: BeetlSource['connection'], remark: Remark): Address | undefined {
  const { connection_string: text, ...parts } = withoutEmpty(connection);
  const known = Object.keys(address.shape);
  remarkOnOthers(Object.keys(parts), text ? [] : known, remark);
  if (isEmpty(text)) return parts.host ? address.safeParse(parts).data : undefined;

  const url = typeof text === 'string' ? URL.parse(text) : null;
  // An "@" past the host means a password with "/", "?" or "#" in it, a part of which would pass for the address.
  if (!url?.hostname || `${url.pathname}${url.search}${url.hash}`.includes('@')) return undefined;
  remarkOnOthers([...url.searchParams.keys()], ['password'], remark);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: url.port,
    username: unescape(url.username),
    password: url.password || (url.searchParams.get('password') ?? undefined),
    database: unescape(url.pathname.slice(1)),
  };
}

function configOf(
  { host, port, username, password, database }: Address,
  hostKey: string,
  name: string,
  remark: Remark,
): unknown {
  const secret = password && secretFor(name, 'password', remark);
  const number = port && /^\d+$/.test(port) ? Number(port) : port;
  return withoutEmpty({ [hostKey]: host, port: number, database, user: username, password: secret });
}

function remarkOnOthers(keys: readonly string[], known: readonly string[], remark: Remark): void {
  const others = keys.filter((key) => !known.includes(key));
  if (others.length) remark(`its connection settings ${others.join(', ')} were not carried over`, 'to do');
}
