import { describe } from '../convert.js';
import { checkFunctions } from '../driver/session.js';
import type { CrawlInput, CrawlOptions, CrawlSummary } from './options.js';
import { Run } from './run.js';

function check(urls: unknown, options: CrawlOptions): void {
  const refuse = (name: string, wanted: string, value: unknown): never => {
    throw new TypeError(`${name} must be ${wanted}, not ${describe(value)}`);
  };
  const isList = typeof urls === 'object' && urls !== null && (Symbol.iterator in urls || Symbol.asyncIterator in urls);
  if (!isList) refuse('urls', 'an array or another iterable of URLs', urls);
  if (typeof options !== 'object' || options === null) refuse('the options', 'an object', options);
  const { onPage, onFailure, onProgress, concurrency = 1, store, requeue, retryFailed, signal, headers } = options;
  checkFunctions({ onPage, onFailure, onProgress });
  const isCount = Number.isInteger(concurrency) || concurrency === Number.POSITIVE_INFINITY;
  if (!isCount || concurrency < 1) refuse('concurrency', 'a whole number from 1', concurrency);
  if (store !== undefined && typeof store?.open !== 'function')
    refuse('store', 'a store, such as folderStore(dir)', store);
  if (!['undefined', 'boolean'].includes(typeof requeue)) refuse('requeue', 'true or false', requeue);
  if (!['undefined', 'boolean', 'function'].includes(typeof retryFailed))
    refuse('retryFailed', 'true, false or a function', retryFailed);
  if (signal != null && typeof signal.addEventListener !== 'function') refuse('signal', 'an AbortSignal', signal);
  if (typeof headers !== 'function') new Headers(headers);
}

/**
 * Fetches many URLs, with a queue for each host, and accounts for every one: it ends done or failed.
 *
 * ```js
 * const summary = await crawl(urls, { onPage: async (response, { url }) => save(url, await response.text()) });
 * ```
 *
 * A URL that fails never makes it reject. A bad option does, as does an error of the input, the store or a callback
 * other than `onPage` and `onEvent`.
 */
export async function crawl(
  urls: Iterable<CrawlInput> | AsyncIterable<CrawlInput>,
  options: CrawlOptions = {},
): Promise<CrawlSummary> {
  check(urls, options);
  return new Run(options).over(urls);
}
