import assert from 'node:assert/strict';
import { test } from 'node:test';
import { counts, rig, urlsOn } from './support.mjs';

const MINUTE = 60_000;
const pause = (seconds) => ({ status: 429, headers: { 'retry-after': `${seconds}` } });
const OPTIONS = { retry: { maxServerWaitMs: 60 * MINUTE } };

/** 100 requests in each quarter of an hour, and headers that say so. */
const quota = (clock, server) => {
  let [used, endsAt] = [0, 0];
  return async (url, init) => {
    if (clock.now() >= endsAt) [used, endsAt] = [0, clock.now() + 15 * MINUTE];
    const left = 100 - ++used;
    const page = await server(url, init);
    const headers = { ratelimit: `limit=100, remaining=${left}, reset=${Math.ceil((endsAt - clock.now()) / 1000)}` };
    return new Response(page.body, { headers });
  };
};

test('each long wait is told once, with the URLs behind it and a good estimate of the end', async () => {
  const { run, startedAt } = rig({ script: [200], wrap: quota });
  const { summary, events, elapsedMs } = await run(urlsOn('a.test', 500), OPTIONS);
  const waits = events.filter(({ type }) => type === 'long_wait');
  assert.deepEqual(summary, counts(500, 500));
  assert.deepEqual(
    waits.map(({ host, reason, urls, mayBeMore }) => [host, reason, urls, mayBeMore]),
    [400, 300, 200, 100].map((urls) => ['a.test', 'quota_spent', urls, false]),
  );
  for (const { at, waitMs, until, endsAt } of waits) {
    assert.ok(until === at + waitMs && Math.abs(waitMs - 15 * MINUTE) < 5000);
    assert.ok(Math.abs(endsAt - startedAt - elapsedMs) < MINUTE);
  }
});

test('with no listener a long wait is logged, even for one URL, and a short one is not', async (t) => {
  const warn = t.mock.method(console, 'warn', () => {});
  const script = { '/long': [pause(600), 200], '/short': [pause(20), 200] };
  await rig({ script }).run(['https://a.test/long', 'https://b.test/short'], { ...OPTIONS, onEvent: undefined });
  assert.equal(warn.mock.callCount(), 1);
  assert.match(
    warn.mock.calls[0].arguments[0],
    /a\.test is paused for \d+ s \(server_wait\), until .* UTC\. 1 URL waits/,
  );
});

test('maxTimeMs ends the run in a wait, and the rest stays pending', async () => {
  const { run, startedAt } = rig({ script: [200], wrap: quota });
  const { summary, elapsedMs } = await run(urlsOn('a.test', 500), { ...OPTIONS, maxTimeMs: 20 * MINUTE });
  assert.deepEqual([{ ...summary, wakeAt: 0 }, elapsedMs], [{ ...counts(500, 200, 0, 300), wakeAt: 0 }, 20 * MINUTE]);
  assert.ok(Math.abs(summary.wakeAt - startedAt - 30 * MINUTE) < 10_000);
  await assert.rejects(run([], { maxTimeMs: '8h' }), /maxTimeMs must be a number/);
});
