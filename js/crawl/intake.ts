// Reads the input when the queue asks for more of it.
import type { Clock } from '../clock.js';

/** After this many in a row, timers and sockets get a turn. */
const BATCH = 5000;

export class Intake<T> {
  readonly #iterator: Iterator<T> | AsyncIterator<T>;
  readonly #clock: Clock;
  #isEnded = false;
  #pulled = 0;
  /** It was closed before its end. */
  isCutShort = false;

  constructor(input: Iterable<T> | AsyncIterable<T>, clock: Clock) {
    this.#iterator = Symbol.asyncIterator in input ? input[Symbol.asyncIterator]() : input[Symbol.iterator]();
    this.#clock = clock;
  }

  /** Gives `take` up to `count` items, or until the sizes that it returns pass `bytes`. Resolves to whether there may be more. */
  async pull({ count, bytes }: { count: number; bytes: number }, take: (item: T) => number): Promise<boolean> {
    for (let pulled = 1, size = 0; pulled <= count && size <= bytes && !this.#isEnded; pulled++) {
      const next = this.#iterator.next();
      const result = 'then' in next ? await next : next;
      this.#isEnded ||= result.done === true;
      if (this.#isEnded) break;
      size += take(result.value);
      if (++this.#pulled % BATCH === 0) await new Promise<void>((resolve) => this.#clock.setTimer(0, resolve));
    }
    return !this.#isEnded;
  }

  /** Lets the input clean up. That is not waited for: a generator that waits on a pipe would never answer. */
  close(): void {
    if (this.#isEnded) return;
    this.#isEnded = this.isCutShort = true;
    new Promise((resolve) => resolve(this.#iterator.return?.())).catch(() => undefined);
  }
}
