import assert from 'node:assert/strict';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { crawl } from 'forbear';
import { folderStore, readRun } from 'forbear/node';
import { records } from '../cli/support.mjs';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';
import { counts, rig, urlsOn } from './support.mjs';

const found = (some) => ({ new: 0, changed: 0, unchanged: 0, resent: 0, gone: 0, ...some });

/** A site whose `versions` give each path's ETag and text, or a response. */
function site(t, fixture) {
  const [dir, versions, requests] = [scratch(t), {}, []];
  if (fixture) cpSync(join(ROOT, 'tests/fixtures', fixture), dir, { recursive: true });
  const wrap = () => async (url, init) => {
    const [path, headers] = [new URL(url).pathname, new Headers(init.headers)];
    const version = versions[path] ?? 'v1';
    requests.push([path, headers.get('if-none-match')]);
    if (typeof version === 'function') return version();
    if (headers.get('if-none-match') === `"${version}"`) return new Response(null, { status: 304 });
    return new Response(`${version} of ${path}`, { headers: { etag: `"${version}"` } });
  };
  const { run, clock } = rig({ wrap });
  const night = (urls, options) => {
    requests.length = 0;
    return run(urls, { store: folderStore(dir), ...options });
  };
  return { dir, versions, requests, night, clock };
}

async function stored(dir) {
  const pages = [];
  for await (const { change, response } of readRun(dir)) pages.push(`${await response.text()}: ${change}`);
  return pages.sort();
}

const status = (code, headers) => () => new Response(null, { status: code, headers });

test('a refresh says what is new, changed, unchanged and gone, and a failure keeps the old page', async (t) => {
  const { dir, versions, night } = site(t);
  assert.deepEqual((await night(urlsOn('a.test', 5))).summary, counts(5, 5));
  Object.assign(versions, { '/1': 'v2', '/2': status(410), '/3': status(500), '/4': () => new Response('v1 of /4') });
  const { summary, pages } = await night(urlsOn('a.test', 6), { refresh: true });
  assert.deepEqual(summary, { ...counts(6, 4, 2), new: 1, changed: 1, unchanged: 1, resent: 1, gone: 1 });
  assert.deepEqual([...pages.keys()].map((url) => url.at(-1)).sort(), ['1', '4', '5']);
  assert.deepEqual(await stored(dir), [
    'v1 of /0: unchanged',
    'v1 of /2: gone',
    'v1 of /3: undefined',
    'v1 of /4: resent',
    'v1 of /5: new',
    'v2 of /1: changed',
  ]);
  assert.equal(records(dir, 'results.jsonl').length, 6);
  assert.deepEqual((await night([])).summary, counts(6, 4, 2));

  for (const path of ['/2', '/3']) delete versions[path];
  assert.deepEqual((await night([], { refresh: true })).summary, {
    ...counts(6, 6),
    ...found({ unchanged: 5, resent: 1 }),
  });
  assert.deepEqual(records(dir, 'failed.jsonl'), []);
});

test('a refresh that is stopped goes on, and the next one begins afresh', async (t) => {
  const { versions, requests, night } = site(t);
  await night(urlsOn('a.test', 10));
  versions['/4'] = 'v2';
  const stop = new AbortController();
  const first = await night([], { refresh: true, concurrency: 1, signal: stop.signal, onPage: () => stop.abort() });
  assert.deepEqual([first.summary.done, first.summary.pending], [5, 5]);
  const { summary } = await night([], { refresh: true });
  assert.deepEqual([requests.length, summary], [5, { ...counts(10, 10), ...found({ changed: 1, unchanged: 9 }) }]);
  assert.equal((await night([], { refresh: true })).summary.unchanged, 10);
});

test('only what is old enough is asked for, and never a POST', async (t) => {
  const { requests, night, clock } = site(t);
  await night(['https://a.test/old', { url: 'https://a.test/order', method: 'POST' }]);
  await clock.run(new Promise((resolve) => clock.setTimer(7_200_000, resolve)));
  await night(['https://a.test/young']);
  await night([], { refresh: { olderThanMs: 3_600_000 } });
  assert.deepEqual(requests, [['/old', '"v1"']]);
});

test('validators go only to the URL that they came from, and only while the page is there', async (t) => {
  const { dir, versions, requests, night } = site(t);
  versions['/moved'] = status(302, { location: '/a' });
  await night(['https://a.test/moved']);
  await night([], { refresh: true });
  assert.deepEqual(requests.flat(), ['/moved', null, '/a', '"v1"']);
  versions['/moved'] = status(302, { location: '/b' });
  await night([], { refresh: true });
  rmSync(join(dir, records(dir, 'results.jsonl')[0].file));
  await night([], { refresh: true });
  assert.deepEqual(await stored(dir), ['v1 of /b: changed']);

  versions['/b'] = () => Response.json({});
  await night([], { refresh: true });
  assert.match(readdirSync(join(dir, 'pages')).join(), /^[^,]*\.json$/);
});

test('a version 1 folder is read, and refreshes by plain requests', async (t) => {
  const { dir, requests, night } = site(t, 'run-v1');
  const pages = [];
  for await (const { url, response } of readRun(dir)) pages.push([url, response.url, (await response.text()).length]);
  assert.deepEqual(pages[1], ['https://shop.example/old', 'https://shop.example/new', 15]);
  assert.equal(pages.length, 4);
  assert.equal((await night([], { refresh: true })).summary.changed, 3);
  assert.ok(requests.every(([, validator]) => validator === null));
});

test('the frozen folder with a refresh under way goes on', async (t) => {
  const { dir, requests, night } = site(t, 'run-refresh-v1');
  assert.deepEqual(await stored(dir), [
    'v1 of /0: unchanged',
    'v1 of /1: gone',
    'v1 of /3: undefined',
    'v2 of /2: changed',
  ]);
  const { summary } = await night([], { refresh: true });
  assert.deepEqual(summary, { ...counts(4, 3, 1), ...found({ changed: 1, unchanged: 2, gone: 1 }) });
  assert.deepEqual(requests, [['/3', '"v1"']]);
  assert.equal(records(dir, 'results.jsonl').at(-1).depth, 1);
});

test('readRun gives each page once, with its data, while a refresh is writing', async (t) => {
  const { dir, night } = site(t);
  await night([{ url: 'https://a.test/0', data: { sku: 7 } }, 'https://a.test/1']);
  let seen;
  const onPage = async (_, { url }) => {
    if (url.endsWith('/1')) seen = await stored(dir);
  };
  await crawl([], {
    store: folderStore(dir),
    refresh: true,
    concurrency: 1,
    transport: async (url) => new Response(`v2 of ${new URL(url).pathname}`),
    onPage,
  });
  assert.deepEqual(seen, ['v1 of /1: undefined', 'v2 of /0: changed']);
  assert.deepEqual((await readRun(dir).next()).value.data, { sku: 7 });
});

test('a mistake is named', async (t) => {
  await assert.rejects(crawl([], { refresh: true }), /refresh needs a store/);
  for (const refresh of ['1d', {}, { olderThanMs: -1 }])
    await assert.rejects(crawl([], { refresh }), /refresh must be/);
  await assert.rejects(readRun(scratch(t)).next(), { reason: 'not_a_run_folder' });
});
