// Polls an engine's queue, hands each output to the caller that it is for, and keeps the queue's one timer.
import type { Clock } from '../clock.js';
import type { CallerOutput, JobOutput, Output, ProxyNews } from '../engine/queue.js';
import type { Engine } from '../engine.js';
import type { Core } from '../generated/glue.js';
import type { Member } from './shared.js';

/** One of those who share a queue. Neither method may throw. */
export interface Listener {
  /** It is a crawl, which has one request to itself even where requests are isolated. */
  readonly isCrawl: boolean;
  hear(output: JobOutput, payload: unknown): void;
  hearOwn(output: CallerOutput | ProxyNews): void;
}

/** Each caller costs every turn a little. A program that makes a driver for each request gets this many in all. */
const MOST_OF_A_KIND = 16;

const pumps = new WeakMap<Engine, Pump>();

/** A job's id holds its place in its lowest 32 bits, and the core gives a place to one job at a time. */
const placeOf = (id: number): number => id >>> 0;

/** The job whose payload an output needs. */
export const payloadId = (output: JobOutput): number =>
  (output.type === 'send' ? (output.canaryOf ?? output.robotsFor) : undefined) ?? output.id;

export class Pump {
  /** @internal */
  readonly core: Core;
  /** That of the caller who pushed last. */
  clock: Clock;
  member: Member | undefined;
  /** The callers that have work, by their number. */
  readonly callers = new Map<number, Listener>();
  /** In Cloudflare Workers a timer belongs to the request that set it, so there each call keeps its own. */
  readonly isIsolated = 'WebSocketPair' in globalThis;
  /** When the queue next has something to do by itself. */
  wakeAt: number | undefined;
  /** The time of the output that is being handed on. */
  now = 0;

  readonly #listeners: (Listener | undefined)[] = [];
  readonly #payloads: unknown[] = [];
  readonly #kinds = new Map<string, number[]>();
  #numbered = 0;
  #timer: { at: number; clock: Clock; stop(): void } | undefined;
  #isDue = false;
  #isRunning = false;

  private constructor(engine: Engine, clock: Clock) {
    this.core = engine.core;
    this.clock = clock;
  }

  static of(engine: Engine, clock: Clock): Pump {
    const pump = pumps.get(engine) ?? new Pump(engine, clock);
    pumps.set(engine, pump);
    return pump;
  }

  /** A number for one more caller. Those of one `kind` may share it. */
  number(kind?: string): number {
    if (kind === undefined) return ++this.#numbered;
    const numbers = this.#kinds.get(kind) ?? [];
    this.#kinds.set(kind, numbers);
    const number = numbers.length < MOST_OF_A_KIND ? ++this.#numbered : (numbers.shift() as number);
    numbers.push(number);
    return number;
  }

  keep(id: number, listener: Listener | undefined, payload: unknown): void {
    this.#listeners[placeOf(id)] = listener;
    this.#payloads[placeOf(id)] = payload;
  }

  /** Call it after each change to the queue. */
  runSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    void Promise.resolve().then(() => {
      this.#isDue = false;
      this.run();
    });
  }

  run(): void {
    if (this.#isRunning) return;
    this.#isRunning = true;
    try {
      while (this.#step(this.clock.now()));
    } finally {
      this.#isRunning = false;
    }
  }

  /** Returns whether there may be more to do. */
  #step(now: number): boolean {
    this.now = now;
    const output: Output = this.core.poll(now);
    if (this.member) this.#share(this.member);
    switch (output.type) {
      case 'sleep':
      case 'idle':
      case 'finished':
        this.#setTimer(output.type === 'sleep' ? output.until : undefined, now);
        return false;
      case undefined:
        this.callers.get(output.caller)?.hearOwn(output.output);
        return true;
      default: {
        const place = placeOf(payloadId(output));
        this.#listeners[place]?.hear(output, this.#payloads[place]);
        if (output.type === 'forget') this.keep(output.id, undefined, undefined);
        return true;
      }
    }
  }

  #share(member: Member): void {
    for (let next = this.core.pollShare(); next; next = this.core.pollShare()) {
      const [host, isAwaited] = next as [string, boolean];
      if (!isAwaited) member.tend(host);
      else
        void member.news(host).then(() => {
          this.core.handleNews(host);
          this.run();
        });
    }
  }

  /** A timer that would fire early is left to run, since most waits end or move before their time. */
  #setTimer(at: number | undefined, now: number): void {
    const { clock } = this;
    this.wakeAt = at;
    if (at !== undefined && this.#timer?.clock === clock && this.#timer.at <= at) return;
    this.#timer?.stop();
    this.#timer = undefined;
    if (at === undefined || (this.isIsolated && ![...this.callers.values()].some(({ isCrawl }) => isCrawl))) return;
    const stop = clock.setTimer(Math.ceil(at - now), () => {
      this.#timer = undefined;
      this.run();
    });
    this.#timer = { at, clock, stop };
  }
}
