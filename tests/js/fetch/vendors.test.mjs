// What vendors say in a body has to cross into wasm, from text and from bytes, and to reach the log.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { attemptsOf, createFetch, Engine } from 'forbear';
import { virtualClock } from 'forbear/testing';
import { attempt, NOW, URL } from '../engine/rig.mjs';

test('a refusal under status 200 is waited out, and its log gives the same decision', async () => {
  const clock = virtualClock();
  const start = clock.now();
  const transport = async () =>
    Response.json(clock.now() < start + 20_000 ? { error: { code: 'ratelimited', retry_after: 20 } } : { kettles: 3 });
  const response = await clock.run(createFetch({ clock, transport, onEvent() {} })(URL));
  assert.deepEqual(await response.json(), { kettles: 3 });
  const [refused, ...rest] = attemptsOf(response);
  assert.deepEqual([refused.reason, rest.length], ['rate_limited', 1]);
  assert.equal(attempt(new Engine(), URL, JSON.parse(JSON.stringify(refused)).outcome, NOW).reason, 'rate_limited');
});

test('a rest that is asked for after long data is seen', () => {
  for (const title of ['Kettle', 'Чайник']) {
    for (const count of [1, 4000, 5400, 50_000]) {
      const text = JSON.stringify({ items: Array(count).fill({ title }), has_more: true, backoff: 10 });
      for (const body of [text, new TextEncoder().encode(text)]) {
        const engine = new Engine();
        assert.equal(attempt(engine, URL, { status: 200, body }, NOW).action, 'accept');
        assert.equal(engine.host(URL, NOW).waitMs, 10_000, `${count} of ${title}`);
      }
    }
  }
});
