import { wasm } from '../engine/wasm.js';
import type { EngineEvent, Job, StopStep } from '../types.js';
import { Chain, type Linked } from './chain.js';
import { Fifo } from './fifo.js';
import type { Sent, Session, Waiting } from './session.js';

/** A job in a queue. It holds no slot and no timer of its own. */
export interface Waiter {
  job: Job;
  /** The engine's answer. After a send, call `scheduler.finish` once it is reported or cancelled. Must not throw. */
  answer(step: Sent | StopStep): void;
  /** Asking the engine threw. Without this, the error goes unhandled. */
  fail?(error: unknown): void;
}

/** The waiters of one host and identity, who all get the same answer from the engine. */
interface Line extends Linked<Line> {
  key: string;
  host: string;
  /** Lowest rank first. */
  ranks: { rank: number; waiters: Fifo<Waiter> }[];
  stopTimer: (() => void) | undefined;
  awaitsNews?: boolean;
}

interface Busy {
  inFlight: number;
  /** Lines that the host's next report may free. */
  blocked: Set<Line> | undefined;
}

const keyOf = (host: string, { identity }: Job): string => (identity === undefined ? host : `${host} ${identity}`);

/**
 * Asks the engine about queued jobs whenever the answer may have changed, so that nobody polls. A free slot goes to
 * the host with the fewest requests in flight, so a slow or silent host cannot gather all the slots.
 */
export class Scheduler {
  readonly #session: Session;
  readonly #lines = new Map<string, Line>();
  readonly #busy = new Map<string, Busy>();
  /** Lines to ask about, by their host's requests in flight. */
  readonly #ready: Chain<Line>[] = [];
  readonly #offline = new Set<Line>();
  readonly #withdrawn = new WeakSet<Waiter>();
  #free: number;
  #occupied = 0;
  #isPumpDue = false;

  constructor(session: Session, slots = Number.POSITIVE_INFINITY) {
    this.#session = session;
    this.#free = slots;
  }

  /** Slots that are neither sending nor occupied. */
  get free(): number {
    return this.#free;
  }

  /** Some slot is sending or occupied. */
  get isBusy(): boolean {
    return this.#busy.size > 0 || this.#occupied > 0;
  }

  /** Gives out no more slots. */
  drain(): void {
    this.#free = Number.NEGATIVE_INFINITY;
  }

  enqueue(waiter: Waiter): void {
    const host = wasm().hostOf(waiter.job.url) ?? '';
    const key = keyOf(host, waiter.job);
    let line = this.#lines.get(key);
    if (!line) {
      line = { key, host, ranks: [], stopTimer: undefined, chain: undefined, previous: undefined, next: undefined };
      this.#lines.set(key, line);
    }
    const rank = waiter.job.rank ?? 0;
    let queue = line.ranks.find((each) => each.rank === rank);
    if (!queue) {
      queue = { rank, waiters: new Fifo() };
      line.ranks = [...line.ranks, queue].sort((a, b) => a.rank - b.rank);
    }
    queue.waiters.push(waiter);
    this.#wake(line);
  }

  /** Takes a waiter out of its queue for good. */
  withdraw(waiter: Waiter): void {
    this.#withdrawn.add(waiter);
    this.#wake(this.#lines.get(keyOf(wasm().hostOf(waiter.job.url) ?? '', waiter.job)));
  }

  /** Frees the slot of an attempt that has been reported or cancelled. */
  finish({ host, job }: Sent, events: readonly EngineEvent[] = []): void {
    const busy = this.#busy.get(host);
    const blocked = busy?.blocked;
    if (busy) busy.blocked = undefined;
    if (busy && --busy.inFlight === 0) this.#busy.delete(host);
    this.#free += 1;
    this.#wake(this.#lines.get(keyOf(host, job)));
    for (const line of blocked ?? []) this.#wake(line);
    if (events.some(({ type }) => type === 'network_up')) for (const line of this.#offline) this.#wake(line);
    this.#pumpSoon();
  }

  /** Takes a slot for other work, so that sending slows when that work does. Returns the function that frees it. */
  occupy(): () => void {
    this.#free -= 1;
    this.#occupied += 1;
    return () => {
      this.#occupied -= 1;
      this.#free += 1;
      this.#pumpSoon();
    };
  }

  /** For slots that belong to somebody else's pool: one is free now. Resolves once the waiters have had their chance. */
  async offer(): Promise<void> {
    this.#free = 1;
    this.#pumpSoon();
  }

  /** Drops every waiter, unanswered, and every timer. */
  clear(): void {
    for (const line of this.#lines.values()) {
      line.stopTimer?.();
      line.ranks = [];
    }
    this.#lines.clear();
    this.#offline.clear();
  }

  #wake(line: Line | undefined): void {
    if (!line || line.awaitsNews || this.#lines.get(line.key) !== line) return;
    line.stopTimer?.();
    line.stopTimer = undefined;
    this.#offline.delete(line);
    const inFlight = this.#busy.get(line.host)?.inFlight ?? 0;
    while (this.#ready.length <= inFlight) this.#ready.push(new Chain());
    this.#ready[inFlight]?.push(line);
    this.#pumpSoon();
  }

  #pumpSoon(): void {
    if (this.#isPumpDue) return;
    this.#isPumpDue = true;
    void Promise.resolve().then(() => {
      for (let line = this.#nextLine(); line; line = this.#nextLine()) this.#serve(line);
      this.#isPumpDue = false;
    });
  }

  #nextLine(): Line | undefined {
    if (this.#free <= 0) return undefined;
    const line = this.#ready.find(({ first }) => first)?.first;
    line?.chain?.remove(line);
    return line;
  }

  /** Answers the line's first waiter, or puts the line to sleep. */
  #serve(line: Line): void {
    let wait: Waiting | undefined;
    for (const { waiters } of line.ranks) {
      while (this.#withdrawn.has(waiters.peek() as Waiter)) waiters.shift();
      const waiter = waiters.peek();
      if (!waiter) continue;
      let step: Sent | Waiting | StopStep;
      try {
        step = this.#session.admit(waiter.job);
      } catch (error) {
        if (!waiter.fail) throw error;
        this.withdraw(waiter);
        waiter.fail(error);
        return;
      }
      if (step.action === 'wait') {
        if (!wait || step.waitMs < wait.waitMs || wait.reason === 'retry_budget') wait = step;
        // The budget holds retries only, so a first try behind them may still go.
        if (step.reason === 'retry_budget') continue;
        break;
      }
      waiters.shift();
      if (step.action === 'send') this.#take(line.host);
      this.#wake(line);
      waiter.answer(step);
      return;
    }
    if (wait) this.#sleep(line, wait);
    else if (this.#lines.get(line.key) === line) this.#lines.delete(line.key);
  }

  #take(host: string): void {
    const busy = this.#busy.get(host);
    if (busy) busy.inFlight += 1;
    else this.#busy.set(host, { inFlight: 1, blocked: undefined });
    this.#free -= 1;
  }

  /** News is soon stale, so the line keeps a slot meanwhile and is served as soon as it comes. */
  #awaitNews(line: Line, news: Promise<void>): void {
    const freeSlot = this.occupy();
    line.awaitsNews = true;
    void news.then(() => {
      line.awaitsNews = false;
      freeSlot();
      if (this.#free > 0 && this.#lines.get(line.key) === line) this.#serve(line);
      else this.#wake(line);
    });
  }

  #sleep(line: Line, { reason, waitMs, fleet }: Waiting): void {
    if (fleet?.news) {
      this.#awaitNews(line, fleet.news);
      return;
    }
    const busy = this.#busy.get(line.host);
    // A report of our own will come. Only a slot or a probe that somebody else holds needs the timer.
    if (busy && !fleet && (reason === 'host_busy' || reason === 'probing')) {
      busy.blocked ??= new Set();
      busy.blocked.add(line);
      return;
    }
    if (reason === 'network_down') this.#offline.add(line);
    line.stopTimer = this.#session.clock.setTimer(waitMs, () => this.#wake(line));
  }
}
