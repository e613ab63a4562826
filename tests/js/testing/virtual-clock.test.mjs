import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { virtualClock } from 'forbear/testing';

test('an hour passes at once, from a fixed start', async () => {
  const clock = virtualClock();
  assert.equal(new Date(clock.now()).toISOString(), '2030-01-01T00:00:00.000Z');
  await clock.run(clock.sleep(3_600_000));
  assert.equal(new Date(clock.now()).toISOString(), '2030-01-01T01:00:00.000Z');
});

test('timers fire by time, then in the order they were set; cancelled and endless ones never', async () => {
  const clock = virtualClock({ now: 0 });
  const delays = Array.from({ length: 500 }, (_, index) => (index * 7919) % 97);
  const fired = [];
  const cancels = delays.map((ms, index) => clock.setTimer(ms, () => fired.push([clock.now(), index])));
  for (const cancel of cancels.filter((_, index) => index % 3 === 0)) cancel();
  clock.setTimer(Number.POSITIVE_INFINITY, () => assert.fail('an endless timer fired'));
  await clock.run(clock.sleep(1000));
  const kept = delays.map((ms, index) => [ms, index]).filter(([, index]) => index % 3 !== 0);
  assert.deepEqual(
    fired,
    kept.toSorted((a, b) => a[0] - b[0]),
  );
});

test('time stops when the work is done, and a later run takes it up', async () => {
  const clock = virtualClock({ now: 0 });
  const later = clock.sleep(5000);
  await clock.run(clock.sleep(10));
  await new Promise((resolve) => setTimeout(resolve, 20));
  assert.equal(clock.now(), 10);
  await clock.run(later);
  assert.equal(clock.now(), 5000);
});

test('run passes on results, rejections, and what a timer throws', async () => {
  const clock = virtualClock();
  assert.deepEqual(await Promise.all([clock.run(() => 1), clock.run(clock.sleep(5).then(() => 2))]), [1, 2]);
  await assert.rejects(clock.run(Promise.reject(new Error('mine'))), /mine/);
  clock.setTimer(1, () => assert.fail('from a timer'));
  await assert.rejects(clock.run(clock.sleep(5)), /from a timer/);
});

test('promise chains and body reads finish before time moves', async () => {
  const clock = virtualClock({ now: 0 });
  clock.setTimer(1, () => {});
  await clock.run(async () => {
    for (let step = 0; step < 1000; step++) await null;
    for (let step = 0; step < 5; step++) await new Response('page').clone().text();
  });
  assert.equal(clock.now(), 0);
});

test('real files and sockets do not lose the race against a virtual timeout', async (t) => {
  const server = createServer((_, response) => setTimeout(() => response.end('real'), 20)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  const get = async () => (await fetch(`http://127.0.0.1:${server.address().port}`)).text();
  await get();

  const clock = virtualClock({ now: 0 });
  await clock.run(async () => {
    for (const work of [() => readFile(new URL(import.meta.url)), get, get]) {
      const cancel = clock.setTimer(10_000, () => assert.fail('timed out'));
      await work();
      cancel();
      await clock.sleep(60_000);
    }
  });
  assert.equal(clock.now(), 180_000);
});

test('it works while the test runner fakes the timers', async (t) => {
  t.mock.timers.enable();
  const clock = virtualClock({ now: 0 });
  await clock.run(clock.sleep(60_000));
  assert.equal(clock.now(), 60_000);
});

test('a start that is not given as { now } is refused', () => {
  assert.throws(() => virtualClock(5), /options must be an object/);
  assert.throws(() => virtualClock({ start: 5 }), /the options are: now/);
  assert.throws(() => virtualClock({ now: new Date() }), /now must be a time in Unix milliseconds/);
});
