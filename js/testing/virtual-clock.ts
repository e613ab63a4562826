import type { Clock } from '../clock.js';
import { rule, shape } from './checks.js';
import { openTurns, RealWork } from './event-loop.js';
import { TimerQueue } from './timer-queue.js';

/** A clock that stands still until `run` moves it. It patches nothing: pass it to what should use it. */
export interface VirtualClock extends Clock {
  /** Settles as `work` does. Meanwhile, whenever there is nothing else to do, time jumps to the next timer. */
  run<T>(work: PromiseLike<T> | (() => T | PromiseLike<T>)): Promise<T>;
  /** Resolves after `ms` of virtual time. Await it inside `run`, or pass it to `run`. */
  sleep(ms: number): Promise<void>;
}

export interface VirtualClockOptions {
  /** The time at the start, in Unix milliseconds. Default: 2030-01-01T00:00:00Z. */
  now?: number;
}

const DEFAULT_START = Date.UTC(2030, 0, 1);

/** A clock on which every wait passes at once, for `createFetch`, `crawl` and the test transports. */
export function virtualClock(options: VirtualClockOptions = {}): VirtualClock {
  shape({ now: rule('a time in Unix milliseconds', Number.isFinite) })(options, 'options');
  let { now = DEFAULT_START } = options;
  const timers = new TimerQueue();
  const realWork = new RealWork();
  /** How to fail each `run` that is under way. */
  const runs = new Set<(error: unknown) => void>();
  let changes = 0;
  let moving = false;

  async function move(): Promise<void> {
    if (moving || runs.size === 0) return;
    moving = true;
    const turns = openTurns();
    try {
      for (;;) {
        await turns.next();
        if (runs.size > 0 && timers.peek() && realWork.underWay) {
          const before = changes;
          await realWork.wait(turns, () => changes !== before);
          if (changes !== before) continue;
        }
        const timer = timers.peek();
        if (runs.size === 0 || !timer?.callback) return;
        const { callback } = timer;
        timer.callback = undefined;
        now = timer.at;
        callback();
      }
    } catch (error) {
      for (const fail of runs) fail(error);
      runs.clear();
    } finally {
      turns.close();
      moving = false;
    }
  }

  function setTimer(ms: number, callback: () => void): () => void {
    if (ms === Number.POSITIVE_INFINITY) return () => {};
    const timer = timers.add(now + (ms > 0 ? Math.ceil(ms) : 0), callback);
    changes += 1;
    if (!moving) void move();
    return () => {
      timer.callback = undefined;
      changes += 1;
    };
  }

  function run<T>(work: PromiseLike<T> | (() => T | PromiseLike<T>)): Promise<T> {
    return new Promise((resolve, reject) => {
      const started = Promise.resolve(typeof work === 'function' ? work() : work);
      runs.add(reject);
      started
        .finally(() => {
          runs.delete(reject);
          changes += 1;
        })
        .then(resolve, reject);
      void move();
    });
  }

  return { now: () => now, setTimer, run, sleep: (ms) => new Promise((resolve) => setTimer(ms, resolve)) };
}
