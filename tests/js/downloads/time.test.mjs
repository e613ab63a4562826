// Downloads and links that take minutes, in virtual time.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crawl } from 'forbear';
import { virtualClock } from 'forbear/testing';
import { counts, rig, urlsOn } from '../crawl/support.mjs';

const MINUTE = 60_000;

/** Crawls one body that comes at `perSecond` bytes for `minutes`, and says how that ended and after how many. */
async function download({ perSecond, minutes, isStated }, options) {
  const [clock, chunk, chunks] = [virtualClock(), new Uint8Array(perSecond * 20), minutes * 3];
  const transport = async () => {
    let sent = 0;
    const pull = async (controller) => {
      if (sent++ === chunks) return controller.close();
      await clock.sleep(20_000);
      controller.enqueue(chunk);
    };
    const headers = isStated ? { 'content-length': chunks * chunk.length } : {};
    return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), { headers });
  };
  const onPage = async ({ body }) => {
    for await (const _ of body);
  };
  let [ending, startedAt] = ['done', clock.now()];
  const onFailure = ({ cause, reason }) => {
    ending = cause ?? reason;
  };
  await clock.run(crawl(['https://a.test/'], { clock, transport, onPage, onFailure, requeue: false, ...options }));
  return [ending, Math.round((clock.now() - startedAt) / MINUTE)];
}

test('on the default total timer, a download that keeps moving is not cut off', async () => {
  assert.deepEqual(await download({ perSecond: 5000, minutes: 300, isStated: true }), ['done', 300]);
  assert.deepEqual(await download({ perSecond: 50_000, minutes: 60 }), ['done', 60]);
});

test('a crawl still ends on a drip, on a stream without end, and at a total timer of the user’s', async () => {
  const once = { retry: { attempts: 1 } };
  assert.deepEqual(await download({ perSecond: 100, minutes: 999, isStated: true }, once), ['timeout', 10]);
  assert.deepEqual(await download({ perSecond: 50_000, minutes: Infinity }), ['timeout', 130]);
  for (const minutes of [20, 10]) {
    const own = { ...once, timeouts: { totalMs: minutes * MINUTE } };
    assert.deepEqual(await download({ perSecond: 50_000, minutes: 60, isStated: true }, own), ['timeout', minutes]);
  }
});

/** Each file leads to a link on another host that is good for a minute, unless `refusal` answers first. */
function signed(refusal) {
  const asked = [];
  const wrap =
    (clock) =>
    async (address, { headers }) => {
      const url = new URL(address);
      asked.push([url.host, headers?.get('authorization') ?? null]);
      await clock.sleep(20);
      const location = `https://store.test${url.pathname}?until=${clock.now() + MINUTE}`;
      if (url.host === 'files.test') return new Response('', { status: 302, headers: { location } });
      return (
        refusal?.(clock, asked) ??
        new Response('file', { status: clock.now() > url.searchParams.get('until') ? 403 : 200 })
      );
    };
  return { asked, run: rig({ wrap }).run };
}

test('links that expire in their host’s line are got anew, and are no block', async () => {
  const hosts = { 'store.test': { pace: { perSecond: 0.5 } } };
  const { summary, events } = await signed().run(urlsOn('files.test', 120), { hosts, retry: { attempts: 1 } });
  assert.deepEqual(summary, counts(120, 120));
  assert.ok(events.some(({ reason }) => reason === 'link_expired'));
  assert.deepEqual(
    events.filter(({ type }) => type === 'soft_block' || type === 'host_paused'),
    [],
  );
});

test('a new link is asked for just before its turn, where turns are further apart than links last', async () => {
  const hosts = { 'store.test': { pace: { perSecond: 0.01 } } };
  assert.deepEqual((await signed().run(urlsOn('files.test', 10), { hosts })).summary, counts(10, 10));
});

test('a job goes back once, with its secrets, and only if it waited and is safe', async () => {
  const busyOnce = (_, { length }) =>
    new Response('', length === 2 ? { status: 429, headers: { 'retry-after': 90 } } : { status: 403 });
  const [first, hop] = [
    ['files.test', 'key'],
    ['store.test', null],
  ];
  for (const [refusal, method, expected] of [
    [busyOnce, 'GET', [first, hop, hop, first, hop]],
    [busyOnce, 'POST', [first, hop, hop]],
    [() => new Response('', { status: 403 }), 'GET', [first, hop]],
  ]) {
    const { asked, run } = signed(refusal);
    // A crawl that learns asks again after a 403, to see whether it is the host's.
    const options = { headers: { authorization: 'key' }, pace: { learn: false } };
    const { failures } = await run([{ url: 'https://files.test/', method }], options);
    assert.deepEqual([asked, failures.get('https://files.test/').reason], [expected, 'forbidden']);
  }
});
