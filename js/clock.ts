/** Where the drivers get the time and their timers. `virtualClock()` in `forbear/testing` is one. */
export interface Clock {
  /** Unix time in milliseconds. */
  now(): number;
  /** Milliseconds from any start, which never jump. Attempts are timed by it. Default: `now`. */
  monotonic?(): number;
  /** Calls `callback` once after `ms`, which may be `Infinity`. Returns a function that cancels it. */
  setTimer(ms: number, callback: () => void): () => void;
}

/** `setTimeout` fires at once for anything longer. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

function setTimer(ms: number, callback: () => void): () => void {
  let handle: ReturnType<typeof setTimeout>;
  const arm = (left: number): void => {
    handle =
      left > LONGEST_TIMEOUT_MS
        ? setTimeout(() => arm(left - LONGEST_TIMEOUT_MS), LONGEST_TIMEOUT_MS)
        : setTimeout(callback, left);
  };
  arm(ms);
  return () => clearTimeout(handle);
}

/** Real time. It follows the wall clock forwards, as after a laptop's sleep, and never backwards. */
export function systemClock(): Clock {
  let origin = Number.NEGATIVE_INFINITY;
  return {
    now() {
      const elapsed = performance.now();
      origin = Math.max(origin, Date.now() - elapsed);
      return Math.floor(origin + elapsed);
    },
    monotonic: () => Math.floor(performance.now()),
    setTimer,
  };
}
