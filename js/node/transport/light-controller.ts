type Listener = (() => void) | { handleEvent(): void };

/**
 * As much of an `AbortController` and its signal as this transport uses. Node's own is slow to make and to
 * collect, and every attempt needs one.
 */
export class LightController {
  aborted = false;
  reason: unknown;
  #listeners: Listener[] = [];

  get signal(): AbortSignal {
    return this as unknown as AbortSignal;
  }

  abort(reason: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    for (const listener of this.#listeners) {
      if (typeof listener === 'function') listener();
      else listener.handleEvent();
    }
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  addEventListener(_: 'abort', listener: Listener): void {
    this.#listeners.push(listener);
  }

  removeEventListener(_: 'abort', listener: Listener): void {
    this.#listeners = this.#listeners.filter((each) => each !== listener);
  }
}
