import { unescape } from 'node:querystring';
import { z } from 'zod';
import { ID, MONGODB } from '../../connectors/mongodb/spec.ts';
import { USUAL_WORKER } from '../../kinds/mesh.ts';
import { Inexpressible, type Remark } from '../drafts.ts';
import { withoutEmpty } from '../unknown-keys.ts';

const URL_PARTS = /^(?<scheme>mongodb(?:\+srv)?:\/\/)(?:(?<user>[^:/@]*)(?::(?<password>[^/@]*))?@)?(?<rest>[^@]*)$/;
/** An option of a URL that may hold a secret. */
const SECRET_OPTION = /[?&][^=]*(pass|properties|token|secret)[^=]*=/i;

const word = z.union([z.string(), z.number()]).transform(String).optional().catch(undefined);
export const mongoSettings = z.object({
  connection_string: word,
  host: word,
  port: word,
  username: word,
  password: word,
  database: word,
});

/** What a side of a sync says of a collection. */
export const collectionSettings = {
  collection: z.string().optional(),
  filter: z.record(z.string(), z.unknown()).optional(),
  projection: z.record(z.string(), z.unknown()).optional(),
};
type CollectionSettings = z.infer<z.ZodObject<typeof collectionSettings>>;

/** `secretFor` gives the reference to a secret that stands for a setting, and tells the user to supply it. */
export function mongoConnection(
  settings: z.infer<typeof mongoSettings>,
  secretFor: (setting: string) => { secret: string },
  remark: Remark,
): Record<string, unknown> {
  const { connection_string: url, host, port, username, password, database } = settings;
  const address = url
    ? addressIn(url, secretFor)
    : { host, port: Number(port) || port, user: username, password: password && secretFor('password') };
  if (!url && !host) remark('its address is not one that meshops reads. Give it a config', 'to do');
  return {
    workers: [USUAL_WORKER],
    type: MONGODB,
    config: withoutEmpty({ ...address, database }),
  };
}

function addressIn(url: string, secretFor: (setting: string) => { secret: string }): Record<string, unknown> {
  const { scheme, user, password, rest = '' } = URL_PARTS.exec(url)?.groups ?? {};
  if (!scheme || SECRET_OPTION.test(rest)) return { url: secretFor('url') };
  return { url: scheme + rest, user: user && unescape(user), password: password && secretFor('password') };
}

export function collectionSource({ collection, filter, projection }: CollectionSettings): Record<string, unknown> {
  if (!collection) throw new Inexpressible('its MongoDB side has no collection');
  return withoutEmpty({ collection, filter, projection: projection && withOneSense(projection) });
}

/** Beetl deletes every document of its filter that the source lacks, and makes the collection by writing to it. */
export function collectionTarget(settings: CollectionSettings): Record<string, unknown> {
  return { ...collectionSource(settings), filter: settings.filter ?? {}, create: true };
}

/** Beside the fields that are asked for, MongoDB takes no 0 but that of `_id`, and needs none. */
function withOneSense(projection: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(projection);
  const includes = entries.some(([name, value]) => name !== ID && value);
  return Object.fromEntries(entries.filter(([name, value]) => !includes || value || name === ID));
}
