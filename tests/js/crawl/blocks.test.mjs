import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folderStore } from 'forbear/node';
import { writeReport } from '../../../dist/esm/cli/commands/report.js';
import { scratch } from '../support/scratch.mjs';
import { counts, rig, urlsOn } from './support.mjs';

const HTML = { 'content-type': 'text/html' };
const challenge = () => new Response('', { status: 403, headers: { 'cf-mitigated': 'challenge' } });
const quietPage = () => new Response('<p>Something is on its way.</p>', { headers: HTML });

/** For five minutes from its 41st request, the host sends every request to /sorry, which always gives `page`. */
function redirectingTo(page) {
  let [requests, until] = [0, 0];
  return (clock, server) => async (url, init) => {
    if (++requests === 41) until = clock.now() + 300_000;
    if (url.endsWith('/sorry')) return page();
    return clock.now() < until
      ? new Response(null, { status: 302, headers: { location: '/sorry' } })
      : server(url, init);
  };
}

for (const page of [challenge, quietPage]) {
  test(`a host that redirects to a block page (${page.name}) is waited out, and every URL is fetched itself`, async () => {
    const { summary, pages, events } = await rig({ wrap: redirectingTo(page) }).run(urlsOn('a.test', 100), {
      requeue: false,
    });
    assert.deepEqual(summary, counts(100, 100));
    for (const [url, { text }] of pages) assert.ok(text.includes(url), url);
    const pauses = events.filter(({ type }) => type === 'host_paused').map(({ waitMs }) => waitMs);
    assert.deepEqual(pauses, [120_000, 240_000]);
  });
}

test('a URL that stays blocked costs one pause, though it is queued again at the end', async () => {
  const wrap = (_, server) => async (url, init) => (url.endsWith('/7') ? challenge() : server(url, init));
  const { summary, events } = await rig({ wrap }).run(urlsOn('a.test', 50));
  assert.deepEqual(summary, counts(50, 49, 1));
  assert.equal(events.filter(({ type }) => type === 'host_paused').length, 1);
});

test('a held page that proves to be a block is not counted as a page in the report', async (t) => {
  const dir = scratch(t);
  const { events } = await rig({ wrap: redirectingTo(quietPage) }).run(urlsOn('a.test', 100), {
    store: folderStore(dir),
  });
  assert.ok(events.some(({ type }) => type === 'hold_rejected'));
  assert.equal(writeReport(dir).tally.hosts.get('a.test').pages, 100);
});
