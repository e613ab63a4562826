import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CheerioCrawler, Configuration } from '@crawlee/cheerio';
import { AdaptivePlaywrightCrawler } from '@crawlee/playwright';
import { chromium as launcher } from 'playwright-core';
import { adaptCrawlee } from './support.mjs';

const make = (options, Crawler = CheerioCrawler) =>
  new Crawler({ requestHandler() {}, ...options }, new Configuration({ persistStorage: false }));

test('AdaptivePlaywrightCrawler is refused by name, as is a class built on it', () => {
  for (const Crawler of [AdaptivePlaywrightCrawler, class Mine extends AdaptivePlaywrightCrawler {}])
    assert.throws(
      () => adaptCrawlee(make({ launchContext: { launcher } }, Crawler)),
      /AdaptivePlaywrightCrawler cannot be adapted/,
    );
});

test('a version without a part that the adapter needs is refused, and the part is named', () => {
  const without = (change) => () => adaptCrawlee(Object.assign(make(), change));
  assert.throws(without({ _fetchNextRequest: undefined }), /CheerioCrawler has no _fetchNextRequest\..*3\.18/);
  assert.throws(without({ _requestAsBrowser: undefined }), /no _requestAsBrowser or _navigationHandler/);
  assert.throws(without({ autoscaledPoolOptions: undefined }), /no autoscaledPoolOptions\.runTaskFunction/);
});

test('each option that the policy takes over gets a warning, until its counterpart is set', (t) => {
  const warn = t.mock.method(console, 'warn', () => {});
  const warnings = (options, policy) => {
    const crawler = make(options);
    warn.mock.resetCalls();
    adaptCrawlee(crawler, policy);
    return warn.mock.calls.map((call) => call.arguments[0].split(' ')[1]);
  };
  assert.deepEqual(warnings({ maxConcurrency: 50, navigationTimeoutSecs: 5 }), []);
  for (const [name, value, counterpart] of [
    ['maxRequestRetries', 10, { retry: { attempts: 2 } }],
    ['retryOnBlocked', true, { block: { pauseMs: 1000 } }],
    ['maxSessionRotations', 2, { block: { pauseMs: 1000 } }],
    ['navigationTimeoutSecs', 90, { timeouts: { silenceMs: 60_000 } }],
    ['minConcurrency', 40, { pace: { concurrency: 4 } }],
    ['ignoreHttpErrorStatusCodes', [503]],
    ['additionalHttpErrorStatusCodes', [404]],
  ]) {
    assert.deepEqual(warnings({ [name]: value }), [name]);
    if (counterpart) assert.deepEqual(warnings({ [name]: value }, counterpart), []);
  }
  assert.deepEqual(warnings({ sessionPoolOptions: { blockedStatusCodes: [418] } }), ['blockedStatusCodes']);
});
