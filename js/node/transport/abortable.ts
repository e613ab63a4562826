/**
 * A promise that rejects the moment `signal` aborts. `start` begins the work, and may return a function that stops it.
 * That function runs on an abort only.
 */
export function abortable<T>(
  signal: AbortSignal | undefined,
  start: (resolve: (value: T) => void, reject: (error: unknown) => void) => (() => void) | undefined,
): Promise<T> {
  let stop: (() => void) | undefined;
  let onAbort = () => {};
  return new Promise<T>((resolve, reject) => {
    signal?.throwIfAborted();
    onAbort = () => {
      reject(signal?.reason);
      stop?.();
    };
    signal?.addEventListener('abort', onAbort);
    stop = start(resolve, reject);
  }).finally(() => signal?.removeEventListener('abort', onAbort));
}
