import { Configuration, LogLevel, log } from '@crawlee/cheerio';
import { adaptCrawlee, QUICK } from './support.mjs';

log.setLevel(LogLevel.OFF);

/** An adapted crawler on storage in memory, with the requests that reached each of its two handlers. */
export function rig(Crawler, crawlerOptions = {}, policy = {}) {
  const handled = [];
  const failed = [];
  const slots = crawlerOptions.maxConcurrency ?? 2;
  const options = {
    minConcurrency: slots,
    maxConcurrency: slots,
    autoscaledPoolOptions: { desiredConcurrency: slots },
    maxRequestRetries: 0,
    async requestHandler({ request, $, page }) {
      const title = page ? await page.title() : $?.('title').text();
      handled.push({ url: request.url, title, retryCount: request.retryCount, at: Date.now() });
    },
    failedRequestHandler: ({ request }, error) => void failed.push({ url: request.url, error }),
    ...crawlerOptions,
  };
  const crawler = new Crawler(options, new Configuration({ persistStorage: false }));
  return { crawler: adaptCrawlee(crawler, { ...QUICK, ...policy }), handled, failed };
}
