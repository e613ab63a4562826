import type { Joinable, SharedHosts } from '../driver/shared.js';
import { describe } from '../engine/convert.js';
import type { Engine } from '../engine.js';
import { type RedisClient, scriptRunner } from './client.js';
import { RedisMember } from './member.js';
import { SCRIPT } from './record.js';
import { shardFinder } from './shard.js';

export interface RedisHostsOptions {
  /** Comes before the host in each key. Workers with the same prefix are one fleet. Default: `forbear:host:`. */
  prefix?: string;
  /** An answer that takes longer counts as Redis being down. Default: 1000. */
  timeoutMs?: number;
  /** While Redis is down, each worker takes one in this many of a host's rate and slots. Default: as last counted. */
  workers?: number;
}

/** Drivers that share an engine are one worker. */
const members = new WeakMap<Engine, RedisMember>();

function checkCount(name: string, value: unknown): void {
  if (value !== undefined && !(Number.isInteger(value) && (value as number) >= 1 && (value as number) < 2 ** 31))
    throw new TypeError(`redisHosts: ${name} must be a whole number, 1 or more, not ${describe(value)}`);
}

/**
 * Host state in Redis or Valkey, for the `shared` option: pauses, breakers, quotas, rates and slots then hold across
 * all workers. The client stays yours to connect, use and close.
 */
export function redisHosts(client: RedisClient, options: RedisHostsOptions = {}): SharedHosts {
  const { prefix = 'forbear:host:', timeoutMs = 1000, workers, ...unknown } = options;
  for (const key in unknown)
    throw new TypeError(`redisHosts: ${key} is unknown: it takes prefix, timeoutMs and workers`);
  if (typeof prefix !== 'string') throw new TypeError(`redisHosts: prefix must be a string, not ${describe(prefix)}`);
  checkCount('timeoutMs', timeoutMs);
  checkCount('workers', workers);
  const connection = { run: scriptRunner(client, SCRIPT), shardOf: shardFinder(client), prefix, timeoutMs, workers };
  const shared: Joinable = {
    join(engine, clock, onEvent) {
      const member = members.get(engine) ?? new RedisMember(connection, engine, clock, onEvent);
      members.set(engine, member);
      return member;
    },
  };
  return shared as unknown as SharedHosts;
}
