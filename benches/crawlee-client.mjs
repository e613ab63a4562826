// A gauntlet client: Crawlee's HttpCrawler with the adapter. It is set up as the gauntlet sets up Crawlee alone, less
// the glue for retries. crawlee.mjs copies it in beside the other clients, from where its imports resolve.
import { pathToFileURL } from 'node:url';
import { Configuration, HttpCrawler, LogLevel, log } from '@crawlee/http';
import { optionsFor } from './forbear-options.mjs';
import { totalMs } from './shared.mjs';

const { adaptCrawlee } = await import(new URL('adapters/index.js', pathToFileURL(process.env.FORBEAR)));

log.setLevel(LogLevel.OFF);

export default async function run(job) {
  const { urls, method, concurrency, timeoutMs, signal, deliver } = job;
  const crawler = new HttpCrawler(
    {
      minConcurrency: concurrency,
      maxConcurrency: concurrency,
      autoscaledPoolOptions: { desiredConcurrency: concurrency },
      navigationTimeoutSecs: totalMs(timeoutMs) / 1000,
      preNavigationHooks: [(_, gotOptions) => Object.assign(gotOptions, { http2: false, useHeaderGenerator: false })],
      requestHandler({ request, response, body }) {
        if (response.statusCode === 200) deliver(request.url, body.toString());
      },
    },
    new Configuration({ persistStorage: false, systemInfoIntervalMillis: 60_000 }),
  );
  adaptCrawlee(crawler, optionsFor(job));

  signal.addEventListener('abort', () => crawler.autoscaledPool?.abort());
  await crawler.run(urls.map((url) => ({ url, method })));
}
