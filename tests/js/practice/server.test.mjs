import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startPracticeServer } from 'forbear/testing';

const { urls, close } = await startPracticeServer();

async function statuses(url, count) {
  const seen = [];
  while (seen.length < count) {
    const response = await fetch(url);
    await response.text();
    seen.push(response.status);
  }
  return seen;
}

describe('the practice server', { concurrency: true }, () => {
  after(close);

  test('each case has a host of its own', () => {
    assert.equal(new Set(Object.values(urls).map((url) => new URL(url).host)).size, 8);
  });

  test('each path gets its faults, then its page, and then starts over', async () => {
    assert.deepEqual(await statuses(`${urls.flaky}a`, 4), [503, 503, 200, 503]);
    assert.deepEqual(await statuses(`${urls.flaky}b`, 3), [503, 503, 200]);
    assert.deepEqual(await statuses(urls.rateLimited, 2), [429, 200]);
    assert.equal((await fetch(urls.rateLimited)).headers.get('retry-after'), '2');
    assert.deepEqual(await statuses(urls.missing, 2), [404, 404]);
  });

  test('the block page has status 200', async () => {
    const response = await fetch(urls.blocked);
    assert.equal(response.status, 200);
    assert.match(await response.text(), /unusual traffic/);
  });

  test('a body is cut once', async () => {
    await assert.rejects(fetch(urls.cut).then((response) => response.text()));
    assert.match(await (await fetch(urls.cut)).text(), /<\/html>\n$/);
  });

  test('the slow host sleeps once', async () => {
    await assert.rejects(fetch(urls.slow, { signal: AbortSignal.timeout(2000) }), { name: 'TimeoutError' });
    assert.deepEqual(await statuses(urls.slow, 1), [200]);
  });

  test('the outage ends', async () => {
    assert.deepEqual(await statuses(`${urls.outage}a`, 1), [503]);
    await sleep(4100);
    assert.deepEqual(await statuses(`${urls.outage}b`, 1), [200]);
  });

  test('a port in use is an error', async () => {
    await assert.rejects(startPracticeServer({ port: Number(new URL(urls.healthy).port) }), { code: 'EADDRINUSE' });
  });
});
