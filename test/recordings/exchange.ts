import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

const Exchange = z.object({
  note: z.string(),
  request: z.object({ method: z.string(), path: z.string(), body: z.unknown().optional() }),
  response: z.object({ status: z.number(), body: z.unknown().optional() }),
  server: z.string(),
});
export type Exchange = z.infer<typeof Exchange>;

export const readRecording = (folder: string, name: string) =>
  z.array(Exchange).parse(JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8')));

const Dispatch = z.object({
  Action: z.string(),
  AffinityKey: z.string().default(''),
  Settings: z.object({ Method: z.string().default(''), Path: z.string().default(''), Body: z.string().default('') }),
});

export const dispatchOf = ({ request }: Exchange) => Dispatch.safeParse(request.body).data;

/** The calls that meshops makes. */
const ROUTES = [
  /^GET \/(status|Beacon|TaskType|Schedule|Beacon\/Work\/[^/]+\/Events)$/,
  /^GET \/(Operation|Manifest)(\/[^/]+)?$/,
  /^GET \/Schedule\/(Start|Stop)\/[^/]+$/,
  /^POST \/(1\.0\/Authenticate|Operation|Operation\/[^/]+\/Trigger|Schedule\/Operation|Beacon\/Work\/Dispatch)$/,
  /^DELETE \/(Operation|Schedule)\/[^/]+$/,
  /^(GET|POST) \/mapper\/mappings\b/,
  /^(PUT|DELETE) \/mapper\/mapping\/\d+$/,
];
const BEACON_ROUTES =
  /^(GET \/beacon\/connections|PUT \/beacon\/connection\/\d+|POST \/beacon\/connection(\/\d+\/connect)?)$/;
const OTHER_ACTIONS = ['IntrospectSchema', 'IntrospectMeadowPackage', 'UpdateProxyConfig', 'RegisterOperation'];

export function isMadeByMeshops(exchange: Exchange) {
  const { Action = '', Settings: { Method = '', Path = '' } = {} } = dispatchOf(exchange) ?? {};
  if (OTHER_ACTIONS.includes(Action) || /\/(Upsert|Schema)$/.test(Path)) return false;
  if (Path.startsWith('/beacon/')) return BEACON_ROUTES.test(`${Method} ${Path}`);
  return ROUTES.some((route) => route.test(`${exchange.request.method} ${exchange.request.path}`));
}
