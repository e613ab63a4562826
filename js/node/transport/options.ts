import type { SecureContextOptions } from 'node:tls';
import type { Lookup } from './resolver.js';

export interface NodeTransportOptions {
  /**
   * An `http:` or `https:` proxy, with any credentials in its URL; a list of them, of which those that are well share
   * the work; or a function that picks one for a request's
   * `identity`, and returns nothing for a direct connection. Default: none. `HTTP_PROXY` is not read.
   */
  proxy?: string | URL | readonly (string | URL)[] | ((identity: string | undefined) => string | URL | undefined);
  /** Resolves names, in the shape of `dns.lookup`. Default: the hosts file, then DNS, then the system's resolver. */
  lookup?: Lookup;
  /** Options of `node:tls`, such as `ca`, or `cert` and `key` for a client certificate. Default: Node's. */
  tls?: SecureContextOptions & { rejectUnauthorized?: boolean };
}

export function checkOptions(options: NodeTransportOptions): void {
  if (typeof options !== 'object' || options === null) {
    throw new TypeError('nodeTransport takes options and makes a transport: write `transport: nodeTransport()`');
  }
  const { proxy: _, lookup, tls, ...unknown } = options;
  for (const key of Object.keys(unknown)) {
    throw new TypeError(
      `nodeTransport: unknown option '${key}'. The options are proxy, lookup and tls (which takes ca)`,
    );
  }
  if (lookup !== undefined && typeof lookup !== 'function') {
    throw new TypeError('nodeTransport: lookup must be a function like dns.lookup');
  }
  if (tls !== undefined && (typeof tls !== 'object' || tls === null)) {
    throw new TypeError('nodeTransport: tls must be an object, such as { ca }');
  }
}
