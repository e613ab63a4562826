import assert from 'node:assert/strict';
import { test } from 'node:test';
import { counts, rig, urlsOn } from './support.mjs';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

/** Serves ten pages in each window, and refuses the rest with `refusal(seconds left)`. */
const limited = (windowMs, refusal) =>
  rig({
    script: [200],
    wrap(clock, server) {
      let [used, endsAt] = [0, 0];
      return async (url, init) => {
        if (clock.now() >= endsAt) [used, endsAt] = [0, clock.now() + windowMs];
        const [isOver, left] = [++used > 10, Math.ceil((endsAt - clock.now()) / 1000)];
        const page = await server(url, init);
        return isOver ? new Response('', refusal(`${left}`)) : page;
      };
    },
  });

for (const [name, refusal] of Object.entries({
  'Retry-After': (left) => ({ status: 429, headers: { 'retry-after': left } }),
  'a quota': (left) => ({ status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': left } }),
})) {
  test(`a day's wait in ${name} is sat out, and a week's ends the run at once`, async () => {
    assert.deepEqual((await limited(DAY, refusal).run(urlsOn('a.test', 30))).summary, counts(30, 30));
    const { summary, elapsedMs } = await limited(7 * DAY, refusal).run(urlsOn('a.test', 30));
    assert.deepEqual([summary.done, summary.failed], [10, 20]);
    assert.ok(elapsedMs < MINUTE, `${elapsedMs}`);
  });

  test(`a host that only ever puts us off with ${name} is believed for three days`, async () => {
    const { summary, elapsedMs } = await limited(365 * DAY, () => refusal('3600')).run(urlsOn('a.test', 200));
    assert.deepEqual(summary, counts(200, 10, 190));
    assert.ok(elapsedMs >= 3 * DAY && elapsedMs < 3.1 * DAY, `${elapsedMs}`);
  });
}

test('a crawl with no patience loses no page to a limit by the minute', async () => {
  const { summary } = await limited(MINUTE, () => ({ status: 429 })).run(urlsOn('a.test', 100), { patienceMs: 0 });
  assert.deepEqual(summary, counts(100, 100));
});

test('with no learning, a pause is still a day at most', async () => {
  const script = [{ status: 429, headers: { 'retry-after': '604800' } }];
  const { events } = await rig({ script }).run(urlsOn('a.test', 1), { pace: { learn: false } });
  assert.equal(events.find(({ type }) => type === 'host_paused').waitMs, DAY);
});
