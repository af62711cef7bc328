import pLimit from 'p-limit';
import { z } from 'zod';
import { conceal } from '../support/redact.ts';
import { NeedsAttention } from './errors.ts';
import { decode, type Call, type Http, type RawReply } from './http.ts';
import { LongList } from './long-list.ts';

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
});

export type Beacon = z.infer<typeof beacon>;

/** An Ultravisor hub. Signs in when the hub asks for it, and again whenever the session lapses. */
export class Hub {
  readonly url: string;
  readonly #http: Http;
  readonly #credentials: Credentials | undefined;
  readonly #inTurn = pLimit(1);
  readonly #lists = new Map<string, LongList<unknown>>();
  #session: Promise<string> | undefined;
  #nextBeacons: Promise<Beacon[]> | undefined;

  constructor(http: Http, url: string, credentials?: Credentials) {
    this.url = url;
    this.#http = http;
    this.#credentials = credentials;
  }

  async call<T>(route: Route, schema: z.ZodType<T>, options: CallOptions = {}): Promise<T> {
    return decode(await this.#send(route, options), schema, options.what ?? route);
  }

  /** For a long list that is read again and again: an item that is unchanged gives the same value. A `key` has one schema. */
  async list<T>(route: Route, item: z.ZodType<T>, key: string = route): Promise<readonly T[]> {
    const list = (this.#lists.get(key) ?? new LongList()) as LongList<T>;
    this.#lists.set(key, list);
    return list.read(await this.#send(route, {}), item, route);
  }

  status(): Promise<z.infer<typeof status>> {
    return this.call('GET /status', status);
  }

  /** The beacons that can take work, as of a moment after this call. Callers that wait together share a request. */
  beacons(): Promise<Beacon[]> {
    this.#nextBeacons ??= this.#inTurn(async () => {
      this.#nextBeacons = undefined;
      const listed = await this.call('GET /Beacon', z.array(beacon));
      return listed.filter(({ Status }) => Status === 'Online' || Status === 'Busy');
    });
    return this.#nextBeacons;
  }

  /** What a WebSocket must send to be let in. The call before it signs in, if the hub asks for that. */
  async sessionHeaders(): Promise<Record<string, string>> {
    await this.beacons();
    return this.#session ? { cookie: await this.#session } : {};
  }

  async #send(route: Route, options: CallOptions): Promise<RawReply> {
    const [method = '', path = ''] = route.split(' ');
    const send = async (session: Promise<string> | undefined): Promise<RawReply> =>
      this.#http.send({ ...options, method, url: this.url + path, headers: session && { cookie: await session } });

    const tried = this.#session;
    const reply = await send(tried);
    if (reply.status !== 401) return reply;
    // Requests that were refused together share one sign-in.
    if (this.#session === tried) this.#session = this.#signIn();
    return send(this.#session);
  }

  #signIn(): Promise<string> {
    const session = this.#authenticate();
    session.catch(() => (this.#session = undefined));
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
