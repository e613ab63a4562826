// Time in which the process did not run, or which never passed, is not the server's.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { attemptsOf, createFetch } from 'forbear';
import { nodeTransport } from 'forbear/node';
import { serve } from '../cli/support.mjs';

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

for (const [name, transport] of [
  ['fetch', undefined],
  ['nodeTransport', nodeTransport()],
]) {
  test(`on ${name}, an answer that came during a stall is read`, async (t) => {
    const host = await serve(t, (_, response) => {
      response.end('ordered');
      setImmediate(block, 1300);
    });
    const fetch = createFetch({ transport, timeouts: { connectMs: 500, silenceMs: 500, totalMs: 1200 } });
    const response = await fetch(host.url, { method: 'POST', body: 'x' });
    assert.deepEqual([await response.text(), attemptsOf(response).length], ['ordered', 1]);
  });

  test(`on ${name}, a clock that jumps an hour ends no attempt`, async (t) => {
    const realNow = Date.now;
    const host = await serve(t, async (_, response) => {
      response.write('or');
      t.mock.method(Date, 'now', () => realNow() + 3_600_000);
      await sleep(50);
      response.end('dered');
    });
    const response = await createFetch({ transport })(host.url, { method: 'POST', body: 'x' });
    assert.deepEqual([await response.text(), attemptsOf(response).length], ['ordered', 1]);
  });
}
