// Virtual time may move only when the code under test has nothing left to do. This file finds that moment.

/** Taken early, since a test runner may fake them later. */
const { setTimeout: earlySetTimeout, clearTimeout: earlyClearTimeout, setImmediate: earlySetImmediate } = globalThis;
const earlyNow = globalThis.performance?.now.bind(globalThis.performance);

/** Real milliseconds. Where there is a `process`, its `uptime` is the one clock that fake timers leave alone. */
export const realNow = (): number => (globalThis.process?.uptime?.() ?? 0) * 1000 || earlyNow();

export function realTimer(ms: number, callback: () => void): () => void {
  const handle = earlySetTimeout(callback, ms);
  return () => earlyClearTimeout(handle);
}

/** Turns of the real event loop, from sources that no fake-timer library touches. */
export interface Turns {
  next(): Promise<void>;
  /** An open port keeps the process alive. */
  close(): void;
}

interface Scheduler {
  postTask?(task: () => void, options: { priority: 'background' }): Promise<void>;
}

export function openTurns(): Turns {
  // A browser finishes each body read in a task of its own. A background task waits for a whole chain of them.
  const { scheduler } = globalThis as { scheduler?: Scheduler };
  const postTask = scheduler?.postTask?.bind(scheduler);
  if (postTask) return { next: () => postTask(() => {}, { priority: 'background' }), close() {} };
  // In Deno and in Cloudflare Workers a message is no turn: it overtakes promises that are still settling.
  if ('Deno' in globalThis && earlySetImmediate) {
    return { next: () => new Promise((resolve) => earlySetImmediate(resolve)), close() {} };
  }
  if (typeof MessageChannel !== 'function' || 'Deno' in globalThis || 'WebSocketPair' in globalThis) {
    return { next: () => new Promise((resolve) => earlySetTimeout(resolve, 0)), close() {} };
  }
  const { port1, port2 } = new MessageChannel();
  let wake = (): void => {};
  port1.onmessage = () => wake();
  return {
    next: () =>
      new Promise((resolve) => {
        wake = resolve;
        port2.postMessage(0);
      }),
    close: () => port1.close(),
  };
}

const LONGEST_GRACE_MS = 500;

/** One kind of real work, which only Node can tell us about. */
class Watch {
  graceMs = LONGEST_GRACE_MS;
  #seen = 0;

  constructor(
    readonly kind: RegExp,
    /** So many are not the doing of the code under test. */
    public ignored = 0,
  ) {}

  count(active: string[]): number {
    return active.filter((name) => this.kind.test(name)).length;
  }

  busy(active: string[]): boolean {
    const count = this.count(active);
    if (count > this.#seen) this.graceMs = LONGEST_GRACE_MS;
    this.#seen = count;
    this.ignored = Math.min(this.ignored, count);
    return count > this.ignored && this.graceMs >= 1;
  }
}

function activeResources(): string[] {
  try {
    return globalThis.process?.getActiveResourcesInfo?.() ?? [];
  } catch {
    // Cloudflare Workers have the function, and it throws.
    return [];
  }
}

/** Shared by all clocks, so that a suite's idle database connection is waited for once, not once a test. */
const sockets = new Watch(/^TCPSocket/);

/**
 * Holds virtual time back while real I/O that no driver has told us of is under way, such as a store's or a handler's.
 * An idle socket looks like a busy one, so each wait that brings nothing halves the next.
 */
export class RealWork {
  readonly #watches: Watch[];

  constructor() {
    const timers = new Watch(/^Timeout/);
    timers.ignored = timers.count(activeResources());
    this.#watches = [new Watch(/^(FSReq|CloseReq|Connect|GetAddrInfo)/), sockets, timers];
  }

  #busy(): Watch[] {
    const active = activeResources();
    return this.#watches.filter((watch) => watch.busy(active));
  }

  get underWay(): boolean {
    return this.#busy().length > 0;
  }

  /** Waits until the work ends, `progressed()` is true, or the grace is used up. */
  async wait(turns: Turns, progressed: () => boolean): Promise<void> {
    const start = realNow();
    while (!progressed()) {
      const busy = this.#busy();
      const waitedMs = realNow() - start;
      if (busy.every((watch) => waitedMs >= watch.graceMs)) {
        for (const watch of busy) watch.graceMs /= 2;
        return;
      }
      await turns.next();
    }
  }
}
