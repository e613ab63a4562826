// How a driver meets a fleet. The work is in forbear/redis, so that nobody else pays for it.
import type { Clock } from '../clock.js';
import { describe } from '../engine/convert.js';
import type { Engine } from '../engine.js';

declare const opaque: unique symbol;

/** Host state that many workers share: `redisHosts(client)` from `forbear/redis`. */
export interface SharedHosts {
  readonly [opaque]: 'shared';
}

/** A change in whether host state is being shared. Each is told once. */
export type SharingEvent = { at: number; host: string } & (
  | { type: 'sharing_lost'; error: string }
  | { type: 'sharing_restored' }
  | { type: 'sharing_unreadable'; error: string }
);

/** One engine's place in a fleet. */
export interface Member {
  /** Resolves when there is fresh news of the host. It never rejects. */
  news(host: string): Promise<void>;
  /** Call it after each change to the host. */
  tend(host: string): void;
  /** Gives back what is held for more work, of which there is none. It never rejects. */
  release(): Promise<void>;
}

/** What `SharedHosts` is inside. Without `onEvent`, its events are warnings. */
export interface Joinable {
  join(engine: Engine, clock: Clock, onEvent: ((event: SharingEvent) => void) | undefined): Member;
}

export function joinable(shared: SharedHosts): Joinable {
  const inside = shared as unknown as Joinable | null;
  if (typeof inside?.join === 'function' && !Array.isArray(inside)) return inside;
  throw new TypeError(`shared must come from redisHosts(client) in 'forbear/redis', not ${describe(shared)}`);
}
