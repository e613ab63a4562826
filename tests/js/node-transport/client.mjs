import { createFetch } from 'forbear';
import { nodeTransport } from 'forbear/node';
import { A, certificates, resolving } from './rig.mjs';

/** The two timers differ, so that a test can tell which one fired. */
export const TIMEOUTS = { connectMs: 600, silenceMs: 1000 };

/** `createFetch` on a `nodeTransport` that trusts the rig's authority. `fetch.attempts` has its attempt events. */
export function client({ lookup = resolving(A), proxy, tls = { ca: certificates().ca }, ...options } = {}) {
  const attempts = [];
  const fetch = createFetch({
    transport: nodeTransport({ lookup, proxy, tls }),
    timeouts: TIMEOUTS,
    retry: { attempts: 2, baseMs: 10 },
    onEvent: (event) => event.type === 'attempt' && attempts.push(event),
    ...options,
  });
  return Object.assign(fetch, { attempts });
}

export const textOf = async (pending) => (await pending).text();
export const sayFile = (_, response) => response.end('file');
