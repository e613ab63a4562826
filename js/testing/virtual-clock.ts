import type { Clock } from '../clock.js';
import { OPENER, type Opener } from '../driver/test-hooks.js';
import { rule, shape } from './checks.js';
import { openTurns, RealWork } from './event-loop.js';
import { RealRequests } from './real-requests.js';
import { Reminder } from './reminder.js';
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

const NO_RUN = 'a virtual clock has timers, and nothing moves it. Wrap the work: await clock.run(fetch(url))';
const NO_DRIVER =
  'clock.run is waiting for work that is not on its clock. Pass the clock in: createFetch({ clock }) or crawl(urls, { clock })';

/** A clock on which every wait passes at once, for `createFetch`, `crawl` and the test transports. */
export function virtualClock(options: VirtualClockOptions = {}): VirtualClock {
  shape({ now: rule('a time in Unix milliseconds', Number.isFinite) })(options, 'options');
  let { now = DEFAULT_START } = options;
  const timers = new TimerQueue();
  const realWork = new RealWork();
  /** How to fail each `run` that is under way. */
  const runs = new Set<(error: unknown) => void>();
  const [noRun, noDriver] = [new Reminder(NO_RUN), new Reminder(NO_DRIVER)];
  let timersSet = 0;
  const realRequests = new RealRequests(() => timersSet);
  let changes = 0;
  let moving = false;
  let hasDriver = false;
  /** A request was made outside any `run`. Timers that a finished run has left behind are not waited for; this is. */
  let hasStrayRequest = false;
  /** It moves with no `run`, after a reminder, until the next one begins. */
  let isUnattended = false;
  const mayMove = (): boolean => runs.size > 0 || isUnattended;

  async function move(): Promise<void> {
    if (moving || !mayMove()) return;
    moving = true;
    noDriver.clear();
    const turns = openTurns();
    try {
      for (;;) {
        await turns.next();
        while (mayMove() && timers.peek() && realRequests.underWay) await realRequests.wait(turns);
        if (mayMove() && timers.peek() && realWork.underWay) {
          const before = changes;
          await realWork.wait(turns, () => changes !== before);
          if (changes !== before) continue;
        }
        const timer = timers.peek();
        if (!mayMove() || !timer?.callback) break;
        const { callback } = timer;
        timer.callback = undefined;
        now = timer.at;
        callback();
      }
      if (runs.size > 0 && !hasDriver) noDriver.set();
    } catch (error) {
      if (runs.size === 0) throw error;
      for (const fail of runs) fail(error);
      runs.clear();
    } finally {
      turns.close();
      moving = false;
    }
  }

  function moveUnattended(): void {
    isUnattended = hasStrayRequest;
    void move();
  }

  function setTimer(ms: number, callback: () => void): () => void {
    timersSet += 1;
    if (ms === Number.POSITIVE_INFINITY) return () => {};
    const timer = timers.add(now + (ms > 0 ? Math.ceil(ms) : 0), callback);
    changes += 1;
    if (!mayMove()) noRun.set(moveUnattended);
    else if (!moving) void move();
    return () => {
      timer.callback = undefined;
      changes += 1;
      if (!timers.peek()) noRun.clear();
    };
  }

  function run<T>(work: PromiseLike<T> | (() => T | PromiseLike<T>)): Promise<T> {
    return new Promise((resolve, reject) => {
      const started = Promise.resolve(typeof work === 'function' ? work() : work);
      runs.add(reject);
      noRun.clear();
      hasStrayRequest = isUnattended = false;
      started
        .finally(() => {
          runs.delete(reject);
          changes += 1;
          noDriver.clear();
        })
        .then(resolve, reject);
      void move();
    });
  }

  const clock: VirtualClock & Opener = {
    now: () => now,
    setTimer,
    run,
    sleep: (ms) => new Promise((resolve) => setTimer(ms, resolve)),
    [OPENER](transport, url, init) {
      hasDriver = true;
      noDriver.clear();
      if (runs.size === 0) hasStrayRequest = true;
      return realRequests.open(transport, url, init);
    },
  };
  return clock;
}
