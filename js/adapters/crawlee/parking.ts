import { sendCanary, type Tried } from '../../driver/call.js';
import { Caller, type Heard, type Sent } from '../../driver/caller.js';
import type { Session } from '../../driver/session.js';
import { jobUrl, refusalError } from '../attempt.js';
import { Turn } from './turn.js';
import type { CrawleeRequest } from './types.js';

/** How far to look down Crawlee's queue for a host that can take a request. Its queue slows with each one taken out. */
const MOST_PARKED = 1000;

/** One of Crawlee's requests, while it is a job in our queue. */
export interface Parked {
  request: CrawleeRequest;
  id?: number;
  /** Its pass through the pool, and what the queue has said for the next while that one lasts. */
  turn?: Turn;
  next?: Heard;
  canary?(sent: Sent): Promise<Tried>;
}

/**
 * Requests that are out of Crawlee's queue and not yet in its pool. They hold no slot. Our queue is offered one only
 * while the pool has one free, so that a permit is used as soon as it is given.
 */
export class Parking {
  readonly #caller: Caller<Parked>;
  readonly #onReady: () => void;
  /** By unique key: Crawlee's queue hands a request out again when its lock runs out. */
  readonly #held = new Map<string, Parked>();
  readonly #ready: Turn[] = [];
  #turns = 0;
  #isClosed = false;

  constructor(session: Session, onReady: () => void) {
    const options = { borrowsSlots: true, canaries: true };
    this.#caller = new Caller(session, options, { job: (output, parked) => this.#hear(output, parked) });
    this.#onReady = onReady;
  }

  get isEmpty(): boolean {
    return this.#held.size === 0;
  }

  /** The pool has a free slot. Takes requests from `pull` until one may go, and says whether one may. */
  async fill(pull: () => Promise<CrawleeRequest | null>): Promise<boolean> {
    while (this.#ready.length === 0 && !this.#isClosed) {
      this.#caller.offer();
      if (this.#ready.length > 0 || this.#held.size - this.#turns >= MOST_PARKED) break;
      const request = await pull();
      if (!request) break;
      if (!this.#held.has(request.uniqueKey)) this.#park(request);
    }
    return this.#ready.length > 0;
  }

  /** The next request that may go. Give it back to `release`. */
  take(): Turn | undefined {
    return this.#ready.shift();
  }

  /** Parks the request if it is to go again. Returns false if it is, but the crawler has stopped. */
  release({ parked, goesAgain }: Turn): boolean {
    const { request, id, next } = parked;
    parked.turn = parked.next = undefined;
    this.#turns -= 1;
    if (goesAgain && !this.#isClosed) {
      if (next) this.#hear(next, parked);
      return true;
    }
    if (id !== undefined) this.#caller.cancel(id);
    this.#held.delete(request.uniqueKey);
    return !goesAgain;
  }

  /** Ends every job, and returns the requests that were parked. */
  close(): CrawleeRequest[] {
    this.#isClosed = true;
    for (const { parked } of this.#ready.splice(0)) parked.turn = undefined;
    const parked = [...this.#held.values()].filter(({ turn }) => !turn);
    this.#caller.close();
    return parked.map(({ request }) => request);
  }

  #park(request: CrawleeRequest): void {
    const parked: Parked = { request };
    this.#held.set(request.uniqueKey, parked);
    if (this.#isClosed) return;
    if (request.skipNavigation) return void this.#let(parked);
    const job = { url: jobUrl(request.url), method: request.method };
    // Redirects are Crawlee's business.
    parked.id = this.#caller.push({ job }, parked, { deliversRedirect: true });
    if (parked.id === undefined) this.#let(parked).fail(refusalError({ reason: 'invalid_url', host: '' }, job.url, 0));
  }

  #hear(output: Heard, parked: Parked): void {
    if (output.type === 'send' && output.canaryOf !== undefined) void sendCanary(this.#caller, output, parked.canary);
    else if (parked.turn?.hear(output) || this.#isClosed || (output.type !== 'send' && output.type !== 'fail')) return;
    else if (parked.turn) parked.next = output;
    else if (output.type === 'send') this.#let(parked, output);
    else this.#let(parked).fail(refusalError(output, parked.request.url, this.#caller.session.clock.now()));
  }

  #let(parked: Parked, sent?: Sent): Turn {
    parked.turn = new Turn(this.#caller, parked, sent);
    this.#turns += 1;
    this.#ready.push(parked.turn);
    this.#onReady();
    return parked.turn;
  }
}
