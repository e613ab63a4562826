// `dns.lookup` blocks a thread of libuv's pool, cannot be cancelled, and runs two at a time: two names whose servers
// hang would stall every other. So names go to DNS directly, and to the system only when DNS cannot help.
import dns, { type LookupAddress, type LookupAllOptions } from 'node:dns';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { abortable } from './abortable.js';
import { coded, codeOf } from './errors.js';
import { namesBefore, parseSearchRules } from './search-list.js';

/** A resolver in the shape of `dns.lookup` or `dns.promises.lookup`. It is called with `{ all: true }`. */
export type Lookup = (
  hostname: string,
  options: LookupAllOptions,
  callback: (error: Error | null, addresses: string | LookupAddress[], family?: number) => void,
) => unknown;

/** Gives a name's addresses: at least one, and each an IP address. */
export type Resolve = (hostname: string, signal: AbortSignal | undefined) => Promise<string[]>;

/** How long the answer for one address family waits for the other. */
const OTHER_FAMILY_MS = 300;
/** How long the system's files are not read again. */
const FILE_FRESH_MS = 5000;
const HOSTS_FILE =
  process.platform === 'win32' ? `${process.env.SystemRoot}\\System32\\drivers\\etc\\hosts` : '/etc/hosts';

export function resolveWith(lookup: Lookup): Resolve {
  return async (hostname, signal) => {
    const answer = await abortable<unknown>(signal, (resolve, reject) => {
      const result = lookup(hostname, { all: true }, (error, found) => (error ? reject(error) : resolve(found)));
      if (result instanceof Promise) result.then(resolve, reject);
    });
    const addresses = [answer ?? []].flat().map((each) => String((each as LookupAddress).address ?? each));
    if (addresses.length === 0) throw coded('ENOTFOUND', `${hostname} has no address`);
    // A socket would resolve anything else by itself, out of the guard's sight.
    if (!addresses.every(isIP)) throw new TypeError(`lookup gave something other than IP addresses for ${hostname}`);
    return addresses;
  };
}

interface Sources {
  hostsFile?: string;
  resolvConf?: string;
  /** Name servers in place of the system's. */
  servers?: string[];
  system?: Lookup;
}

/** Asks the hosts file, then DNS, then the system, which knows mDNS and whatever else is set up. */
export function defaultResolver({
  hostsFile = HOSTS_FILE,
  resolvConf = '/etc/resolv.conf',
  servers,
  system = dns.lookup,
}: Sources = {}): Resolve {
  const listed = following(hostsFile, parseHosts);
  const searchRules = following(resolvConf, parseSearchRules);
  const askSystem = resolveWith(system);
  let systemIsFree = Promise.resolve();

  async function search(hostname: string, signal: AbortSignal | undefined): Promise<string[]> {
    for (const name of namesBefore(hostname, searchRules())) {
      // As in the system, one domain's broken server does not end the search.
      const addresses = await askDns(name, servers, signal).catch((error) => {
        if (codeOf(error) !== dns.SERVFAIL) throw error;
        return [];
      });
      if (addresses.length > 0) return addresses;
    }
    return askDns(hostname, servers, signal);
  }

  return async (hostname, signal) => {
    const name = hostname.replace(/\.$/, '');
    const local = listed().get(name) ?? (/(^|\.)localhost$/.test(name) ? ['127.0.0.1', '::1'] : undefined);
    if (local) return local;
    const addresses = name.includes('.') && !name.endsWith('.local') ? await search(hostname, signal) : [];
    if (addresses.length > 0) return addresses;
    // One at a time, which leaves the rest of the process a thread for its own lookups.
    return abortable(signal, (resolve, reject) => {
      systemIsFree = systemIsFree.then(async () => {
        if (!signal?.aborted) await askSystem(hostname, undefined).then(resolve, reject);
      });
    });
  };
}

/** No addresses means that DNS does not know the name, or that there is no DNS here. */
function askDns(hostname: string, servers: string[] | undefined, signal: AbortSignal | undefined): Promise<string[]> {
  return abortable(signal, (resolve, reject) => {
    // A resolver of its own, because cancelling one ends all its queries.
    const resolver = new dns.promises.Resolver({ timeout: 1000, tries: 4 });
    if (servers) resolver.setServers(servers);
    const queries = [resolver.resolve4(hostname), resolver.resolve6(hostname)];
    const straggler = Promise.any(queries).then(
      () => setTimeout(() => resolver.cancel(), OTHER_FAMILY_MS),
      () => undefined,
    );
    Promise.allSettled(queries).then((results) => {
      straggler.then(clearTimeout);
      const addresses = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
      const cause = results.map((result) => result.status === 'rejected' && result.reason).find(isServerFault);
      if (addresses.length === 0 && cause) reject(cause);
      else resolve(addresses);
    });
    return () => resolver.cancel();
  });
}

/** The system would ask the same servers, and hang or fail as they did. */
function isServerFault(error: unknown): boolean {
  return codeOf(error) === dns.TIMEOUT || codeOf(error) === dns.SERVFAIL;
}

/** Gives what a file says now. One that is absent is empty. */
function following<T>(path: string, parse: (text: string) => T): () => T {
  let text = '';
  let parsed = parse(text);
  let readAt = -Infinity;
  return () => {
    if (performance.now() - readAt > FILE_FRESH_MS) {
      readAt = performance.now();
      const latest = readOrEmpty(path);
      if (latest !== text) [text, parsed] = [latest, parse(latest)];
    }
    return parsed;
  };
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}

function parseHosts(text: string): Map<string, string[]> {
  const hosts = new Map<string, string[]>();
  for (const line of text.toLowerCase().split('\n')) {
    const [address = '', ...names] = line.replace(/#.*/s, '').trim().split(/\s+/);
    if (isIP(address)) for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }
  return hosts;
}
