import { TimeoutError } from '../errors.js';

/** One listener on each signal serves all the calls that share it, and goes when the last of them ends. */
const watchers = new WeakMap<AbortSignal, Set<() => void>>();

function tell(this: AbortSignal, event?: Event): void {
  for (const callback of [...(watchers.get(this ?? event?.target) ?? [])]) callback();
}

const nothing = (): void => {};

/** Calls `callback` when the signal aborts. Returns a function that stops watching. */
export function onAbort(signal: AbortSignal | null | undefined, callback: () => void): () => void {
  if (!signal) return nothing;
  const callbacks = watchers.get(signal) ?? new Set();
  watchers.set(signal, callbacks);
  if (callbacks.size === 0) signal.addEventListener('abort', tell);
  callbacks.add(callback);
  return () => {
    if (callbacks.delete(callback) && callbacks.size === 0) signal.removeEventListener('abort', tell);
  };
}

/** Settles as `work` does, or rejects with the signal's reason as soon as it aborts. */
export function unlessAborted<T>(signal: AbortSignal | null | undefined, work: T | Promise<T>): Promise<T> {
  if (!signal) return Promise.resolve(work);
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    const unwatch = onAbort(signal, () => {
      unwatch();
      reject(signal.reason);
    });
    Promise.resolve(work).finally(unwatch).then(resolve, reject);
  });
}

/** A job's signal: the caller's, which also aborts when the queue says that the job's deadline has passed. */
export class Deadline {
  readonly signal: AbortSignal | null | undefined;
  /** Lets go of the caller's signal. */
  readonly release: () => void = nothing;
  readonly pass: () => void = nothing;

  constructor(ms: number | undefined, outer: AbortSignal | null | undefined) {
    this.signal = outer;
    if (ms === undefined) return;
    const controller = new AbortController();
    this.signal = controller.signal;
    if (outer?.aborted) controller.abort(outer.reason);
    this.release = onAbort(outer, () => controller.abort(outer?.reason));
    this.pass = () => controller.abort(new TimeoutError('deadline', ms));
  }
}
