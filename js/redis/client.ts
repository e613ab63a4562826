// The user's client, of either kind, as one function. It is never connected, closed, copied or subscribed.
import { describe } from '../engine/convert.js';

/** An ioredis `Redis` or `Cluster`, or a node-redis client or cluster. */
export type RedisClient = { evalsha(...args: never[]): unknown } | { evalSha(...args: never[]): unknown };

export type RunScript = (key: string, args: string[]) => Promise<unknown>;

type Command = (...args: unknown[]) => Promise<unknown>;

async function sha1(text: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-1', new TextEncoder().encode(text));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Runs a script on one key: by its hash, and by its text when the server does not have it. */
export function scriptRunner(given: RedisClient, script: string): RunScript {
  const client = Object(given) as Partial<Record<'eval' | 'evalsha' | 'evalSha', Command>>;
  const byHash = client.evalsha ? 'evalsha' : 'evalSha';
  if (typeof client[byHash] !== 'function' || typeof client.eval !== 'function') {
    const what = given instanceof Promise ? 'a promise: await it first' : describe(given);
    throw new TypeError(`redisHosts needs an ioredis or node-redis client, not ${what}`);
  }
  const call = (name: 'eval' | typeof byHash, what: string, key: string, args: string[]): Promise<unknown> =>
    byHash === 'evalsha'
      ? (client[name] as Command)(what, 1, key, ...args)
      : (client[name] as Command)(what, { keys: [key], arguments: args });

  let hash: string | undefined;
  // Without a hash, the text is sent each time.
  sha1(script).then(
    (found) => {
      hash = found;
    },
    () => {},
  );
  return async (key, args) => {
    try {
      if (hash) return await call(byHash, hash, key, args);
    } catch (error) {
      if (!String(error).includes('NOSCRIPT')) throw error;
    }
    return call('eval', script, key, args);
  };
}
