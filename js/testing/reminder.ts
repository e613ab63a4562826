// A slip in a test's set-up leaves it waiting for a clock that nobody moves. This says so.
import { realTimer } from './event-loop.js';

/** Well inside the 5 s after which Vitest and Jest end a test with no word of the cause. */
const PATIENCE_MS = 2000;

export class Reminder {
  #stop: (() => void) | undefined;
  #hasWarned = false;

  constructor(readonly text: string) {}

  /** Unless it is cleared in time, warns, once, and calls `then`. */
  set(then?: () => void): void {
    this.#stop ??= realTimer(PATIENCE_MS, () => {
      this.#stop = undefined;
      if (!this.#hasWarned) console.warn(`forbear/testing: ${this.text}`);
      this.#hasWarned = true;
      then?.();
    });
  }

  clear(): void {
    this.#stop?.();
    this.#stop = undefined;
  }
}
