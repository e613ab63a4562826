// What a job's notes keep of its redirects while it is delayed. A stand-in for BullMQ's job is enough for that.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scriptedTransport, virtualClock } from '../../dist/esm/testing/index.js';
import { bullmqProcessor } from './rig.mjs';

const to = (location, status = 302) => ({ status, headers: { location } });
const LATER = { status: 429, headers: { 'retry-after': '5' } };

/** Gives the job to the processor three times, as BullMQ would after a delay and after an error in `onPage`. */
async function thrice(script, data) {
  const clock = virtualClock();
  const transport = scriptedTransport(script, { clock });
  const processor = bullmqProcessor({ clock, transport, onPage: () => assert.fail('no price') });
  const job = { data, updateData: async (next) => (job.data = structuredClone(next)), moveToDelayed: async () => {} };
  const errors = [];
  for (let round = 0; round < 3; round++) {
    await clock.run(processor(job).catch(({ name }) => errors.push(name)));
    await clock.run(clock.sleep(10_000));
  }
  return { errors, requests: transport.requests };
}

test('a hop that has come back to the first origin does not get its secrets back after a delay', async () => {
  const script = { '/start': to('https://b.test/away'), '/away': to('https://a.test/back'), '/back': [LATER, 200] };
  const { requests } = await thrice(script, { url: 'https://a.test/start', headers: { authorization: 'key' } });
  assert.deepEqual(
    requests.slice(0, 4).map(({ url, headers }) => `${new URL(url).pathname} ${headers.get('authorization')}`),
    ['/start key', '/away null', '/back null', '/back null'],
  );
});

test('a POST whose receipt was delayed is not sent again when onPage throws', async () => {
  const script = { '/pay': to('/receipt', 303), '/receipt': [LATER, 200] };
  const { errors, requests } = await thrice(script, { url: 'https://a.test/pay', method: 'POST', body: 'a' });
  assert.deepEqual(errors, ['DelayedError', 'AssertionError', 'UnrecoverableError']);
  assert.equal(requests.filter(({ method }) => method === 'POST').length, 1);
});
