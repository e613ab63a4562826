// Where a call awaits what the queue says of its job.
//
// In Cloudflare Workers a request that waits on another's timer or promise is killed, and one whose client has gone
// simply stops. So there each call polls by itself, and clears away the jobs of calls that have stopped.
import { TimeoutError } from '../errors.js';
import { onAbort } from './abort.js';
import type { Pump } from './pump.js';

/** Short beside a request, so that a permit is used while it is fresh. */
const POLL_MS = 20;
/** A call that is this late has stopped. */
const GONE_MS = 10_000;

/** Those of each pump that poll. */
const polling = new WeakMap<Pump, Set<Mailbox<unknown>>>();

export class Mailbox<T> {
  readonly #pump: Pump;
  readonly #cancel: () => void;
  readonly #letters: T[] = [];
  readonly #peers: Set<Mailbox<unknown>> | undefined;
  #onLetter: (() => void) | undefined;
  #goneAt = Number.POSITIVE_INFINITY;

  constructor(pump: Pump, cancel: () => void) {
    this.#pump = pump;
    this.#cancel = cancel;
    if (!pump.isIsolated) return;
    this.#peers = (polling.get(pump) ?? new Set()).add(this);
    polling.set(pump, this.#peers);
  }

  put(letter: T): void {
    this.#letters.push(letter);
    this.#onLetter?.();
  }

  /** Rejects with the signal's reason. */
  async take(signal: AbortSignal | null | undefined): Promise<T> {
    if (this.#peers) this.#poll(this.#peers);
    while (this.#letters.length === 0) {
      signal?.throwIfAborted();
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          this.#onLetter = undefined;
          for (const stop of stops) stop();
          resolve();
        };
        const stops = [onAbort(signal, wake)];
        const { clock, wakeAt = Number.POSITIVE_INFINITY } = this.#pump;
        if (this.#peers) stops.push(clock.setTimer(Math.min(POLL_MS, Math.ceil(wakeAt - clock.now())), wake));
        else this.#onLetter = wake;
      });
      if (this.#peers) this.#poll(this.#peers);
    }
    return this.#letters.shift() as T;
  }

  /** The call may be away for this long. */
  leaveFor(ms: number): void {
    this.#goneAt += ms;
  }

  close(): void {
    this.#peers?.delete(this);
  }

  #poll(peers: Set<Mailbox<unknown>>): void {
    if (!peers.has(this)) throw new TimeoutError('deadline', GONE_MS);
    const now = this.#pump.clock.now();
    this.#goneAt = now + GONE_MS;
    for (const peer of peers) if (peer.#goneAt < now && peers.delete(peer)) peer.#cancel();
    this.#pump.run();
  }
}
