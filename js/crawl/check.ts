import { checkFunctions } from '../driver/session.js';
import { describe } from '../engine/convert.js';
import type { CrawlOptions } from './options.js';
import { commonHeaders } from './task.js';

/** What follows a token, such as a version, is ignored. */
export const PRODUCT_TOKEN = /^(?:[a-z_-]|\*$)/i;

function refuse(name: string, wanted: string, value: unknown): never {
  throw new TypeError(`${name} must be ${wanted}, not ${describe(value)}`);
}

export function checkUrls(urls: unknown): void {
  const isList = typeof urls === 'object' && urls !== null && (Symbol.iterator in urls || Symbol.asyncIterator in urls);
  if (!isList) refuse('urls', 'an array or another iterable of URLs', urls);
}

export function checkOptions(options: CrawlOptions): void {
  if (typeof options !== 'object' || options === null) refuse('the options', 'an object', options);
  const { onPage, onFailure, onProgress, concurrency = 1, store, requeue, retryFailed, signal, headers } = options;
  checkFunctions({ onPage, onFailure, onProgress, scope: options.scope });
  const { robots = false } = options;
  if (typeof robots !== 'boolean' && !(typeof robots === 'string' && PRODUCT_TOKEN.test(robots)))
    refuse('robots', "a product token, such as 'mybot', or true", robots);
  const isCount = Number.isInteger(concurrency) || concurrency === Number.POSITIVE_INFINITY;
  if (!isCount || concurrency < 1) refuse('concurrency', 'a whole number from 1', concurrency);
  if (store !== undefined && typeof store?.open !== 'function')
    refuse('store', 'a store, such as folderStore(dir)', store);
  if (!['undefined', 'boolean'].includes(typeof requeue)) refuse('requeue', 'true or false', requeue);
  if (!['undefined', 'boolean', 'function'].includes(typeof retryFailed))
    refuse('retryFailed', 'true, false or a function', retryFailed);
  const { maxTimeMs = 0 } = options;
  if (!(typeof maxTimeMs === 'number' && maxTimeMs >= 0)) refuse('maxTimeMs', 'a number, 0 or more', maxTimeMs);
  const { refresh = false } = options;
  const age: unknown = typeof refresh === 'boolean' ? 0 : refresh?.olderThanMs;
  if (!(typeof age === 'number' && age >= 0)) refuse('refresh', 'true, or { olderThanMs } with 0 or more', refresh);
  if (refresh && !store?.validators)
    throw new TypeError('refresh needs a store that has pages: store: folderStore(dir)');
  if (signal != null && typeof signal.addEventListener !== 'function') refuse('signal', 'an AbortSignal', signal);
  if (typeof headers !== 'function') commonHeaders(headers);
}
