// The option `proxy` in its three forms. Of a list, the driver's queue says which one an attempt takes.
import type { AttemptContext } from '../../driver/transport.js';
import type { NodeTransportOptions } from './options.js';
import { parseProxy } from './proxy.js';

export interface Proxies {
  pick(context: AttemptContext | undefined): URL | undefined;
  /** For a list: a name for each, with no user name or password. */
  names?: string[];
}

function listOf(given: readonly (string | URL)[]): Proxies {
  if (given.length === 0) throw new TypeError('nodeTransport: the list of proxies is empty; leave it out to use none');
  const list = given.map((each, at) => parseProxy(each, `proxy ${at + 1} of the list`));
  // A provider's proxies often differ only in their user name.
  const isShared = ({ host }: URL): boolean => list.filter((other) => other.host === host).length > 1;
  const names = list.map((proxy, at) => (isShared(proxy) ? `${proxy.host} (${at + 1})` : proxy.host));
  let turn = 0;
  return { names, pick: (context) => list[context?.proxy?.index ?? turn++ % list.length] };
}

export function proxiesOf(proxy: NodeTransportOptions['proxy']): Proxies {
  const parsed = (each: string | URL | undefined) => (each == null ? undefined : parseProxy(each));
  if (typeof proxy === 'function') return { pick: (context) => parsed(proxy(context?.identity)) };
  if (Array.isArray(proxy)) return listOf(proxy);
  const fixed = parsed(proxy as string | URL | undefined);
  return { pick: () => fixed };
}
