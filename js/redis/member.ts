// Carries an engine's exchanges to Redis and back, when the engine says that one is due.
import type { Clock } from '../clock.js';
import type { Member, SharingEvent } from '../driver/shared.js';
import type { Engine } from '../engine.js';
import type { RunScript } from './client.js';
import { type Offer, readAnswer, writeOffer } from './record.js';
import { Watch } from './watch.js';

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
  shardOf(key: string): string;
  prefix: string;
  timeoutMs: number;
  workers: number | undefined;
}

/** A server that is out of reach. */
interface Outage {
  /** When to try it next. */
  tryAt: number;
  /** Its hosts that have been used meanwhile. */
  untold: Set<string>;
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
  /** By shard. */
  readonly #outages = new Map<string, Outage>();
  readonly #watch = new Watch(
    (host) => this.#core.needsWatching(host, this.#clock.now()),
    (host) => void this.news(host).then(() => this.tend(host)),
  );
  #name: string | undefined;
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
    const [begun, outage] = [this.#exchanges.get(host), this.#outageOf(host)];
    if (begun || !outage) return begun ?? this.#exchange(host);
    this.#cutOff(host, outage);
    return Promise.resolve();
  }

  tend(name: string): void {
    const host = this.#core.recordOf(name);
    if (this.#exchanges.has(host)) return;
    const now = this.#clock.now();
    const outage = this.#outageOf(host);
    if (outage) {
      if (!outage.untold.has(host)) this.#cutOff(host, outage);
      this.#watch.review(host);
      if (now >= outage.tryAt) void this.#exchange(host);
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
    const hosts = new Set([...this.#timers.keys(), ...this.#exchanges.keys()]);
    await Promise.all([...hosts].filter((host) => !this.#outageOf(host)).map((host) => this.#release(host)));
    this.#watch.clear();
  }

  async #release(host: string): Promise<void> {
    await this.#exchanges.get(host);
    if (this.#outageOf(host)) return;
    this.#core.release(host);
    this.tend(host);
    await this.#exchanges.get(host);
  }

  #shardOf(host: string): string {
    return this.#connection.shardOf(this.#connection.prefix + host);
  }

  #outageOf(host: string): Outage | undefined {
    return this.#outages.size === 0 ? undefined : this.#outages.get(this.#shardOf(host));
  }

  #cutOff(host: string, { untold }: Outage): void {
    this.#core.miss(host, true, this.#clock.now());
    this.#stopTimer(host);
    if (untold.size < MOST_HOSTS) untold.add(host);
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
    const outage = this.#outageOf(host);
    if (outage) this.#holdBackTrials(outage, reply, now);
    // A client that is closed as soon as the work is done fails only the giving back of a claim, which expires anyway.
    const isFarewell = !offer.claim && !outage;

    const exchange = this.#inTime(reply)
      .then(
        (answer) => this.#hear(host, answer),
        (error) => this.#lose(host, error, isFarewell),
      )
      .then(() => {
        this.#exchanges.delete(host);
        this.#watch.review(host);
        // After the jobs that were waiting for it, which may have more to say.
        void exchange.then(() => this.tend(host));
      });
    this.#exchanges.set(host, exchange);
    return exchange;
  }

  #holdBackTrials(outage: Outage, reply: Promise<unknown>, now: number): void {
    outage.tryAt = now + TRY_AGAIN_QUEUED_MS;
    const settled = (): void => {
      outage.tryAt = now + TRY_AGAIN_MS;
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
      if (this.#core.hear(host, readAnswer(host, reply), at)) this.#watch.lookAtAll();
      this.#unreadable.delete(host);
    } catch (error) {
      this.#core.miss(host, false, at);
      if (!this.#unreadable.has(host) && this.#unreadable.size < MOST_HOSTS) {
        this.#unreadable.add(host);
        this.#tell({ type: 'sharing_unreadable', at, host, error: messageOf(error) });
      }
    }
    for (const [shard, { untold }] of [...this.#outages]) {
      // After a failover, the host's key is on another server.
      if (shard !== this.#shardOf(host) && !untold.has(host)) continue;
      this.#outages.delete(shard);
      for (const each of untold) this.tend(each);
    }
    if (!this.#hasToldLoss || this.#outages.size > 0) return;
    this.#hasToldLoss = false;
    this.#tell({ type: 'sharing_restored', at, host });
  }

  #lose(host: string, error: unknown, isFarewell: boolean): void {
    const at = this.#clock.now();
    const outage = this.#outageOf(host) ?? { tryAt: at + TRY_AGAIN_MS, untold: new Set() };
    this.#outages.set(this.#shardOf(host), outage);
    this.#cutOff(host, outage);
    for (const each of this.#timers.keys())
      if (!this.#exchanges.has(each) && this.#outageOf(each) === outage) this.#cutOff(each, outage);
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
