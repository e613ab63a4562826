// Pulls the input only as far ahead as it takes to keep the slots busy.
import type { Clock } from '../clock.js';

/** The most unfinished URLs held from the input. More than this for waiting hosts delays those that come after. */
const MOST_AHEAD = 200_000;
const FIRST_AHEAD = 1000;
/** The look-ahead doubles if slots are idle and the URLs in it would take longer than this. */
const LONGEST_BACKLOG_MS = 10_000;
const REVIEW_MS = 250;
/** After this many in a row, timers and sockets get a turn. */
const BATCH = 5000;

export interface IntakeContext<T> {
  clock: Clock;
  /** Unfinished URLs. */
  backlog(): number;
  hasIdleSlots(): boolean;
  take(item: T): void;
  ended(): void;
  failed(error: unknown): void;
}

export class Intake<T> {
  isEnded = false;
  readonly #iterator: Iterator<T> | AsyncIterator<T>;
  readonly #context: IntakeContext<T>;
  #ahead = FIRST_AHEAD;
  #pulled = 0;
  #isPulling = false;
  #stopReview: (() => void) | undefined;

  constructor(input: Iterable<T> | AsyncIterable<T>, context: IntakeContext<T>) {
    this.#iterator = Symbol.asyncIterator in input ? input[Symbol.asyncIterator]() : input[Symbol.iterator]();
    this.#context = context;
  }

  /** Call it whenever the backlog has shrunk. */
  refill(): void {
    if (!this.#isPulling && !this.isEnded) this.#pull().catch(this.#context.failed);
  }

  /** Lets the input clean up. That is not waited for: a generator that waits on a pipe would never answer. */
  close(): void {
    this.#stopReview?.();
    if (this.isEnded) return;
    this.isEnded = true;
    new Promise((resolve) => resolve(this.#iterator.return?.())).catch(() => undefined);
  }

  async #pull(): Promise<void> {
    const { clock, backlog, take, ended } = this.#context;
    this.#isPulling = true;
    for (let inRow = 1; !this.isEnded && backlog() < this.#ahead; inRow++) {
      const next = this.#iterator.next();
      const result = 'then' in next ? await next : next;
      if (this.isEnded) return;
      if (result.done) {
        this.isEnded = true;
        this.#stopReview?.();
        return ended();
      }
      this.#pulled += 1;
      take(result.value);
      if (inRow % BATCH === 0) await new Promise<void>((resolve) => clock.setTimer(0, resolve));
    }
    this.#isPulling = false;
    if (!this.isEnded && !this.#stopReview && this.#ahead < MOST_AHEAD) this.#reviewLater();
  }

  /** Idle slots and a backlog that hardly moves mean that its hosts are paused or slow. Others may lie further on. */
  #reviewLater(): void {
    const before = this.#pulled;
    this.#stopReview = this.#context.clock.setTimer(REVIEW_MS, () => {
      this.#stopReview = undefined;
      const isSlow = ((this.#pulled - before) * LONGEST_BACKLOG_MS) / REVIEW_MS < this.#ahead;
      const isFull = !this.#isPulling;
      if (isSlow && isFull && this.#context.hasIdleSlots()) this.#ahead = Math.min(this.#ahead * 2, MOST_AHEAD);
      this.refill();
    });
  }
}
