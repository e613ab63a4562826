import { checkOptions, checkUrls } from './check.js';
import type { CrawlInput, CrawlOptions, CrawlSummary } from './options.js';
import { Run } from './run.js';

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
  checkUrls(urls);
  checkOptions(options);
  return new Run(options).over(urls);
}
