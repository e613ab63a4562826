import assert from 'node:assert/strict';
import { test } from 'node:test';
import { counts, rig, urlsOn } from './support.mjs';

test('the burst that a host saves up between batches is not taken for a higher limit', async () => {
  for (const refuseWith of [429, 503]) {
    const { clock, run, server } = rig({ hosts: { '*': { limit: { perSecond: 2, burst: 15, refuseWith } } } });
    async function* hourly() {
      for (const [index, url] of urlsOn('a.test', 1000).entries()) {
        if (index > 0 && index % 40 === 0) await clock.sleep(3_600_000);
        yield url;
      }
    }
    assert.deepEqual((await run(hourly())).summary, counts(1000, 1000));
    assert.ok(server.requests.length < 1100, `${server.requests.length} requests`);
  }
});
