// Carries an engine's exchanges to Redis and back, when the engine says that one is due.
import type { Clock } from '../clock.js';
import type { Member, SharingEvent } from '../driver/shared.js';
import type { Engine } from '../engine.js';
import type { RunScript } from './client.js';
import { type Offer, readAnswer, writeOffer } from './record.js';

/** While Redis is out of reach, it is tried this often, as long as there is work. */
const TRY_AGAIN_MS = 1000;
/** A client that queues commands until it reconnects is given another only this often. */
const TRY_AGAIN_QUEUED_MS = 10_000;
/** A process that was stalled runs its timers before it reads its sockets, so a late answer gets this much more. */
const GRACE_MS = 20;
/** Without `onEvent`, a connection that comes and goes is warned of this often at most. */
const QUIET_MS = 60_000;
/** The most hosts that are remembered as unreadable, or as having news from a partition. */
const MOST_HOSTS = 10_000;

export interface Connection {
  run: RunScript;
  prefix: string;
  timeoutMs: number;
  workers: number | undefined;
}

const messageOf = (error: unknown): string => (error as Error | undefined)?.message || String(error);

export class RedisMember implements Member {
  readonly #core: Engine['core'];
  readonly #clock: Clock;
  readonly #connection: Connection;
  readonly #onEvent: ((event: SharingEvent) => void) | undefined;
  readonly #exchanges = new Map<string, Promise<void>>();
  readonly #timers = new Map<string, { at: number; stop(): void }>();
  readonly #unreadable = new Set<string>();
  /** Hosts that have changed while Redis was out of reach. */
  readonly #untold = new Set<string>();
  #name: string | undefined;
  /** Set while Redis is out of reach: when to try it next. */
  #tryAt: number | undefined;
  #hasToldLoss = false;
  #warnedAt = Number.NEGATIVE_INFINITY;

  constructor(connection: Connection, engine: Engine, clock: Clock, onEvent?: (event: SharingEvent) => void) {
    this.#core = engine.core;
    this.#clock = clock;
    this.#connection = connection;
    this.#onEvent = onEvent;
    this.#core.join(connection.workers);
  }

  news(name: string): Promise<void> {
    const host = this.#core.recordOf(name);
    return this.#exchanges.get(host) ?? this.#exchange(host);
  }

  tend(name: string): void {
    const host = this.#core.recordOf(name);
    if (this.#exchanges.has(host)) return;
    const now = this.#clock.now();
    if (this.#tryAt !== undefined) {
      if (this.#untold.size < MOST_HOSTS) this.#untold.add(host);
      if (now >= this.#tryAt) void this.#exchange(host);
      return;
    }
    const at = this.#core.exchangeDue(host, now);
    if (at === undefined) this.#stopTimer(host);
    else if (at <= now) void this.#exchange(host);
    else if (at < (this.#timers.get(host)?.at ?? Number.POSITIVE_INFINITY)) {
      this.#stopTimer(host);
      const stop = this.#clock.setTimer(at - now, () => {
        this.#timers.delete(host);
        this.tend(host);
      });
      this.#timers.set(host, { at, stop });
    }
  }

  async release(): Promise<void> {
    if (this.#tryAt !== undefined) return;
    const hosts = new Set([...this.#timers.keys(), ...this.#exchanges.keys()]);
    await Promise.all(Array.from(hosts, (host) => this.#release(host)));
  }

  async #release(host: string): Promise<void> {
    await this.#exchanges.get(host);
    if (this.#tryAt !== undefined) return;
    this.#core.release(host);
    this.tend(host);
    await this.#exchanges.get(host);
  }

  #stopTimer(host: string): void {
    this.#timers.get(host)?.stop();
    this.#timers.delete(host);
  }

  /** Never rejects. */
  #exchange(host: string): Promise<void> {
    const now = this.#clock.now();
    const offer: Offer | null = this.#core.offer(host, now);
    if (!offer) return Promise.resolve();
    // Some runtimes refuse randomness while they start up.
    this.#name ??= crypto.randomUUID().replaceAll('-', '').slice(-12);
    const reply = this.#connection.run(this.#connection.prefix + host, writeOffer(this.#name, offer));
    if (this.#tryAt !== undefined) this.#holdBackTrials(reply, now);
    // A client that is closed as soon as the work is done fails only the giving back of a claim, which expires anyway.
    const isFarewell = !offer.claim && this.#tryAt === undefined;

    const exchange = this.#inTime(reply)
      .then(
        (answer) => this.#hear(host, answer),
        (error) => this.#lose(host, error, isFarewell),
      )
      .then(() => {
        this.#exchanges.delete(host);
        // After the jobs that were waiting for it, which may have more to say.
        void exchange.then(() => this.tend(host));
      });
    this.#exchanges.set(host, exchange);
    return exchange;
  }

  #holdBackTrials(reply: Promise<unknown>, now: number): void {
    this.#tryAt = now + TRY_AGAIN_QUEUED_MS;
    const settled = (): void => {
      if (this.#tryAt !== undefined) this.#tryAt = now + TRY_AGAIN_MS;
    };
    reply.then(settled, settled);
  }

  #inTime(reply: Promise<unknown>): Promise<unknown> {
    const { timeoutMs } = this.#connection;
    return new Promise((resolve, reject) => {
      let stop = this.#clock.setTimer(timeoutMs, () => {
        stop = this.#clock.setTimer(GRACE_MS, () => reject(new Error(`no answer in ${timeoutMs} ms`)));
      });
      void reply.then(resolve, reject).then(() => stop());
    });
  }

  #hear(host: string, reply: unknown): void {
    const at = this.#clock.now();
    try {
      this.#core.hear(host, readAnswer(host, reply), at);
      this.#unreadable.delete(host);
    } catch (error) {
      this.#core.miss(host, false, at);
      if (!this.#unreadable.has(host) && this.#unreadable.size < MOST_HOSTS) {
        this.#unreadable.add(host);
        this.#tell({ type: 'sharing_unreadable', at, host, error: messageOf(error) });
      }
    }
    if (this.#tryAt === undefined) return;
    this.#tryAt = undefined;
    if (this.#hasToldLoss) this.#tell({ type: 'sharing_restored', at, host });
    this.#hasToldLoss = false;
    for (const each of this.#untold) this.tend(each);
    this.#untold.clear();
  }

  #lose(host: string, error: unknown, isFarewell: boolean): void {
    const at = this.#clock.now();
    this.#core.miss(host, true, at);
    this.#tryAt ??= at + TRY_AGAIN_MS;
    for (const each of this.#timers.keys()) {
      this.#stopTimer(each);
      this.#untold.add(each);
    }
    if (this.#hasToldLoss || isFarewell) return;
    this.#hasToldLoss = true;
    this.#tell({ type: 'sharing_lost', at, host, error: messageOf(error) });
  }

  #tell(event: SharingEvent): void {
    if (this.#onEvent) this.#onEvent(event);
    else if (event.type === 'sharing_unreadable') {
      const key = this.#connection.prefix + event.host;
      console.warn(`forbear: the Redis key ${key} is left alone: ${event.error}. The host gets a cautious share.`);
    } else if (event.type === 'sharing_lost' && event.at - this.#warnedAt >= QUIET_MS) {
      this.#warnedAt = event.at;
      console.warn(`forbear: Redis is out of reach (${event.error}). Going on at a cautious share until it is back.`);
    }
  }
}
