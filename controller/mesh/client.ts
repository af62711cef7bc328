import { Http, type RequestObserver } from './http.ts';
import { Hub, type Credentials } from './hub.ts';

/** Where a mesh's services are, and how to sign in to them. Secrets are read only when they are needed. */
export interface MeshAddress {
  url: string;
  credentials?: Credentials;
  mapper?: { url: string; token?: () => Promise<string> };
}

export interface MeshClient {
  http: Http;
  hub: Hub;
  mapper: MeshAddress['mapper'];
  /** While a plan is carried out, the revision that it is of. */
  revision?: string;
}

export function connect(address: MeshAddress, observe?: RequestObserver): MeshClient {
  const http = new Http(observe);
  return { http, hub: new Hub(http, address.url, address.credentials), mapper: address.mapper };
}
