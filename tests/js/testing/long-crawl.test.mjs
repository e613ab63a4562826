import assert from 'node:assert/strict';
import { test } from 'node:test';
import { skip } from '../support/playground.mjs';
import { longCrawl } from './long-crawl.mjs';
import { longCrawlInChromium } from './long-crawl-in-chromium.mjs';

const options = { count: 600, seed: 7 };

test('the seed decides the whole trace', async () => {
  const { trace, summary } = await longCrawl(options);
  assert.equal(summary.done + summary.failed, options.count);
  for (const event of ['host_paused', 'breaker_opened', 'soft_block', 'pace_changed'])
    assert.match(trace, new RegExp(event));
  assert.equal((await longCrawl(options)).trace, trace);
  assert.notEqual((await longCrawl({ ...options, seed: 8 })).trace, trace);
});

test('Chromium gives the same trace as Node', { skip }, async () => {
  assert.equal((await longCrawlInChromium(options)).trace, (await longCrawl(options)).trace);
});
