import { Fifo } from '../../driver/fifo.js';
import { Scheduler } from '../../driver/scheduler.js';
import type { Sent, Session } from '../../driver/session.js';
import type { Job } from '../../types.js';
import { jobUrl, refusalError } from '../attempt.js';
import { Turn } from './turn.js';
import type { CrawleeRequest } from './types.js';

/** How far to look down Crawlee's queue for a host that can take a request. Its queue slows with each one taken out. */
const MOST_PARKED = 1000;

/**
 * Requests that are out of Crawlee's queue and not yet in its pool. They hold no slot. The engine is asked only while
 * the pool has a free one, so that a permit is used as soon as it is given.
 */
export class Parking {
  readonly #session: Session;
  readonly #scheduler: Scheduler;
  readonly #onReady: () => void;
  /** By unique key: the queue hands a request out again when its lock runs out. */
  readonly #held = new Map<string, CrawleeRequest>();
  readonly #ready = new Fifo<Turn>();
  readonly #turns = new Set<Turn>();
  readonly #timers = new Set<() => void>();
  #isClosed = false;

  constructor(session: Session, onReady: () => void) {
    this.#session = session;
    this.#scheduler = new Scheduler(session, 0);
    this.#onReady = onReady;
  }

  get isEmpty(): boolean {
    return this.#held.size === 0;
  }

  /** The pool has a free slot. Takes requests from `pull` until one may go, and says whether one may. */
  async fill(pull: () => Promise<CrawleeRequest | null>): Promise<boolean> {
    while (this.#ready.size === 0 && !this.#isClosed) {
      await this.#scheduler.offer();
      if (this.#ready.size > 0 || this.#held.size - this.#turns.size >= MOST_PARKED) break;
      const request = await pull();
      if (!request) break;
      if (this.#held.has(request.uniqueKey)) continue;
      this.#held.set(request.uniqueKey, request);
      if (request.skipNavigation) this.#let(request);
      else this.#enqueue(request, { url: jobUrl(request.url), method: request.method });
    }
    return this.#ready.size > 0;
  }

  /** The next request that may go. Give it back to `release`. */
  take(): Turn | undefined {
    return this.#ready.shift();
  }

  /** Parks the request if it is to go again. Returns false if it is, but the crawler has stopped. */
  release(turn: Turn): boolean {
    const { request, again } = turn;
    turn.close();
    this.#turns.delete(turn);
    if (!again || this.#isClosed) {
      this.#held.delete(request.uniqueKey);
      return !again;
    }
    const stop = this.#session.clock.setTimer(again.waitMs, () => {
      this.#timers.delete(stop);
      this.#enqueue(request, again.job);
    });
    this.#timers.add(stop);
    return true;
  }

  /** Stops every timer, and returns the requests that were parked. */
  close(): CrawleeRequest[] {
    this.#isClosed = true;
    this.#scheduler.clear();
    for (const stop of this.#timers) stop();
    for (let turn = this.take(); turn; turn = this.take()) {
      turn.close();
      this.#turns.delete(turn);
    }
    for (const { request } of this.#turns) this.#held.delete(request.uniqueKey);
    return [...this.#held.values()];
  }

  #enqueue(request: CrawleeRequest, job: Job): void {
    if (this.#isClosed) return;
    this.#scheduler.enqueue({
      job,
      answer: (step) => {
        if (step.action === 'send') this.#let(request, step);
        else this.#let(request).fail(refusalError(step, job.url, this.#session.clock.now()));
      },
      fail: (error) => this.#let(request).fail(error),
    });
  }

  #let(request: CrawleeRequest, sent?: Sent): Turn {
    const turn = new Turn(this.#session, request, sent, (done, events = []) => {
      this.#scheduler.finish(done, events);
      // The slot is the pool's until the page has been handled.
      this.#scheduler.occupy();
      if (!events.some(({ type }) => type === 'host_paused' || type === 'breaker_opened')) return;
      for (const other of this.#turns) other.recall(done.host);
    });
    this.#turns.add(turn);
    this.#ready.push(turn);
    this.#onReady();
    return turn;
  }
}
