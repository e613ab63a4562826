import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PlaywrightCrawler } from '@crawlee/playwright';
import { chromium as launcher } from 'playwright-core';
import { rig } from './crawlee-rig.mjs';
import { chromium, firstGap, host, launchOptions, SCRIPTED_BLOCK, waitFor } from './support.mjs';

test('PlaywrightCrawler parks a paused host, retries faults and keeps blocks out', {
  skip: chromium.skip,
}, async (t) => {
  const paused = await host(t, (count) => (count === 0 ? waitFor(8) : 200));
  const flaky = await host(t, [503, 'cut', 200]);
  const blocked = await host(t, [SCRIPTED_BLOCK]);
  const { crawler, handled, failed } = rig(
    PlaywrightCrawler,
    {
      maxConcurrency: 1,
      launchContext: { launcher, launchOptions: launchOptions() },
      browserPoolOptions: { useFingerprints: false },
    },
    { patienceMs: 60_000 },
  );
  await crawler.run([...paused.urls(2), ...flaky.urls(1), ...blocked.urls(2)]);

  assert.deepEqual(
    handled.map(({ title, retryCount }) => [title, retryCount]),
    Array(3).fill(['Catalogue', 0]),
  );
  assert.deepEqual(
    failed.map(({ error }) => error.name),
    ['BlockedError', 'HostUnavailableError'],
  );
  assert.deepEqual(
    [paused, flaky, blocked].map(({ requests }) => requests.length),
    [3, 3, 1],
  );
  assert.ok(firstGap(paused) >= 8000);
  assert.ok(flaky.requests[0].at < paused.requests[1].at, 'the only slot went to another host during the pause');
});
