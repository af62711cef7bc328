import pLimit from 'p-limit';
import { z } from 'zod';
import { conceal } from '../support/redact.ts';
import { NeedsAttention } from './errors.ts';
import { decode, Http, type Call, type RawReply } from './http.ts';
import { LongList } from './long-list.ts';

/** Two of a stock beacon's heartbeats. The hub itself lists a beacon for as long as its socket is not closed. */
const LONGEST_SILENCE_MS = 60_000;

export interface Credentials {
  username: string;
  password: () => Promise<string>;
}

type Route = `${Call['method']} /${string}`;

interface CallOptions extends Pick<Call, 'body' | 'timeoutMs'> {
  /** Names the request in errors, in place of its route. */
  what?: string;
}

const status = z.object({
  ScheduleEntries: z.number(),
  AuthEnabled: z.boolean().optional(),
  SupportsUserManagement: z.boolean().optional(),
});
const beacon = z.object({
  BeaconID: z.string(),
  Name: z.string(),
  Status: z.string(),
  Capabilities: z.array(z.string()),
  CurrentWorkItems: z.array(z.string()).optional(),
  LastHeartbeat: z.string().optional(),
  Tags: z.record(z.string(), z.unknown()).optional().catch(undefined),
});

export type Beacon = z.infer<typeof beacon>;

export interface ListedBeacon extends Beacon {
  /** Since its last heartbeat, by the hub's clock. */
  silentMs: number;
}

/** An Ultravisor hub. Signs in when the hub asks for it, and again whenever the session lapses. */
export class Hub {
  readonly url: string;
  readonly #http: Http;
  readonly #credentials: Credentials | undefined;
  readonly #inTurn = pLimit(1);
  readonly #lists = new Map<string, LongList<unknown>>();
  #session: { cookie?: Promise<string> } = {};
  #nextBeacons: Promise<Beacon[]> | undefined;

  constructor(http: Http, url: string, credentials?: Credentials) {
    this.url = url;
    this.#http = http;
    this.#credentials = credentials;
  }

  /** The same hub and session, over connections that wait for no other request and can be cut by themselves. */
  withOwnConnections(): { hub: Hub; close: () => Promise<void> } {
    const http = new Http();
    const hub = new Hub(http, this.url, this.#credentials);
    hub.#session = this.#session;
    return { hub, close: () => http.close() };
  }

  async call<T>(route: Route, schema: z.ZodType<T>, options: CallOptions = {}): Promise<T> {
    return decode(await this.send(route, options), schema, options.what ?? route);
  }

  /** For a long list that is read again and again: an item that is unchanged gives the same value. A `key` has one schema. */
  async list<T>(route: Route, item: z.ZodType<T>, key: string = route): Promise<readonly T[]> {
    const list = (this.#lists.get(key) ?? new LongList()) as LongList<T>;
    this.#lists.set(key, list);
    return list.read(await this.send(route, {}), item, route);
  }

  status(): Promise<z.infer<typeof status>> {
    return this.call('GET /status', status);
  }

  /** The beacons that can take work, as of a moment after this call. Callers that wait together share a request. */
  beacons(): Promise<Beacon[]> {
    this.#nextBeacons ??= this.#inTurn(async () => {
      this.#nextBeacons = undefined;
      return (await this.listedBeacons()).filter(
        ({ Status, silentMs }) => (Status === 'Online' || Status === 'Busy') && silentMs <= LONGEST_SILENCE_MS,
      );
    });
    return this.#nextBeacons;
  }

  /** Every beacon on the hub's list, dead or alive. */
  async listedBeacons(): Promise<ListedBeacon[]> {
    const reply = await this.send('GET /Beacon', {});
    const now = Date.parse(String(reply.headers?.date)) || Date.now();
    return decode(reply, z.array(beacon), 'GET /Beacon').map((one) => ({
      ...one,
      silentMs: one.LastHeartbeat === undefined ? 0 : now - Date.parse(one.LastHeartbeat),
    }));
  }

  /** What a WebSocket must send to be let in. The call before it signs in, if the hub asks for that. */
  async sessionHeaders(): Promise<Record<string, string>> {
    await this.beacons();
    return this.#session.cookie ? { cookie: await this.#session.cookie } : {};
  }

  /** Resolves for any status. */
  async send(route: Route, options: CallOptions): Promise<RawReply> {
    const [method = '', path = ''] = route.split(' ');
    const send = async (session: Promise<string> | undefined): Promise<RawReply> =>
      this.#http.send({ ...options, method, url: this.url + path, headers: session && { cookie: await session } });

    const tried = this.#session.cookie;
    const reply = await send(tried);
    if (reply.status !== 401) return reply;
    // Requests that were refused together share one sign-in.
    if (this.#session.cookie === tried) this.#session.cookie = this.#signIn();
    return send(this.#session.cookie);
  }

  #signIn(): Promise<string> {
    const session = this.#authenticate();
    session.catch(() => (this.#session.cookie = undefined));
    return session;
  }

  async #authenticate(): Promise<string> {
    if (!this.#credentials) throw new NeedsAttention(`${this.url} needs sign-in: give the Mesh a spec.auth`);
    const { username, password } = this.#credentials;
    const body = { UserName: username, Password: await password() };
    const reply = await this.#http.send({ method: 'POST', url: `${this.url}/1.0/Authenticate`, body });
    // A refusal is an HTTP 200.
    const { LoggedIn } = decode(reply, z.object({ LoggedIn: z.boolean() }), 'sign-in');
    const cookie = [reply.headers?.['set-cookie']].flat()[0]?.split(';')[0];
    if (!LoggedIn || !cookie) throw new NeedsAttention(`${this.url} refused the sign-in of "${username}"`);
    conceal(cookie.slice(cookie.indexOf('=') + 1));
    return cookie;
  }
}
