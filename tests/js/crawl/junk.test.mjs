import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderStore, readRun } from 'forbear/node';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';
import { counts, rig, urlsOn } from './support.mjs';

const html = (body) => new Response(body, { headers: { 'content-type': 'text/html' } });
const real = (name) => html(`<title>${name}</title>${`<p>All about ${name}.</p>`.repeat(400)}`);
const moved = (location) => new Response(null, { status: 302, headers: { location } });
const SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>';

/** Crawls /0 to /19 in order. `answer` gets the path's number, or the path, and may leave it to a real page. */
async function crawlOn(answer, options, urls = urlsOn('a.test', 20)) {
  const flagged = new Map();
  const site = (clock) => {
    const start = clock.now();
    return async (url) => {
      const { pathname } = new URL(url);
      return answer(/^\/\d+$/.test(pathname) ? Number(pathname.slice(1)) : pathname, clock.now() - start) || real(url);
    };
  };
  const onPage = (_, context) => 'junk' in context && flagged.set(context.url, context.junk);
  return { flagged, ...(await rig({ wrap: site }).run(urls, { concurrency: 1, onPage, ...options })) };
}

test('junk is delivered with a flag, and counted by host and kind', async () => {
  const { summary, flagged } = await crawlOn((n) => n === 7 && html(SHELL));
  assert.deepEqual(summary, { ...counts(20, 20), junk: { 'a.test': { script_shell: 1 } } });
  assert.deepEqual([...flagged.keys()], ['https://a.test/7']);
  assert.deepEqual((await crawlOn((n) => n === 7 && html(SHELL), { junk: false })).summary, counts(20, 20));
});

test('rejected junk fails, whether or not it was first held as a possible block', async () => {
  const { summary, failures, pages } = await crawlOn((n) => n % 7 === 0 && html(SHELL), { junk: 'reject' });
  assert.deepEqual(summary, { ...counts(20, 17, 3), junk: { 'a.test': { script_shell: 3 } } });
  assert.equal(pages.size, 17);
  for (const { reason, retryable, status, junk } of failures.values())
    assert.deepEqual([reason, retryable, status, junk.kind], ['junk_page', false, 200, 'script_shell']);
});

for (const [what, page] of [
  ['maintenance', '<h1>Down for maintenance</h1>'],
  ['a block that looks like a shell', SHELL],
]) {
  test(`with junk rejected, ${what} is waited out`, async () => {
    let isBegun = false;
    const answer = (n, ms) => {
      isBegun ||= n === 5;
      return isBegun && ms < 60_000 && html(page);
    };
    assert.deepEqual((await crawlOn(answer, { junk: 'reject' })).summary, counts(20, 20));
  });
}

for (const [what, answer, kind, first] of [
  ['give one page', (n) => n >= 10 && real('Our spring offers'), 'not_found', 14],
  ['redirect to the home page', (n) => n >= 10 && moved('/'), 'not_found', 12],
  [
    'redirect to one image',
    (n) =>
      n === '/none.png'
        ? new Response('\x89PNG\0', { headers: { 'content-type': 'image/png' } })
        : n >= 10 && moved('/none.png'),
    'placeholder',
    12,
  ],
]) {
  test(`many URLs that ${what} are junk`, async () => {
    const { summary, flagged } = await crawlOn(answer);
    assert.deepEqual(summary.junk, { 'a.test': { [kind]: 20 - first } });
    assert.deepEqual([...flagged.keys()], urlsOn('a.test', 20).slice(first));
  });
}

test('aliases, short links and pages that differ by a number are no junk', async () => {
  const tracked = urlsOn('a.test', 20).map((_, n) => `https://a.test/offer?from=${n}`);
  for (const [answer, urls] of [
    [() => real('Offer'), tracked],
    [(n) => n >= 0 && moved(`https://site${n}.test/`)],
    [(n) => html(`<title>Item</title><p>Item ${n}</p>`)],
  ])
    assert.deepEqual((await crawlOn(answer, {}, urls)).summary, counts(20, 20));
});

test('a refusal by location is named, costs one request, and is not waited for', async () => {
  const refusal = () => html('<p>This site is not available in your country.</p>');
  const { summary, failures, events, elapsedMs } = await crawlOn(refusal);
  assert.deepEqual(summary, counts(20, 0, 20));
  for (const { reason, attempts } of failures.values()) assert.deepEqual([reason, attempts], ['geo_blocked', 1]);
  assert.equal(events.find(({ type }) => type === 'soft_block').kind, 'geo');
  assert.ok(elapsedMs < 10_000, `${elapsedMs} ms`);
});

test('the frozen folder with junk opens, and its junk is counted', async (t) => {
  const dir = scratch(t);
  cpSync(join(ROOT, 'tests/fixtures/junk-v1'), dir, { recursive: true });
  const { summary } = await crawlOn(() => false, { store: folderStore(dir) }, []);
  assert.deepEqual(summary, {
    ...counts(2, 1, 1),
    junk: { 'app.example': { script_shell: 1 }, 'shop.example': { not_found: 1 } },
  });
});

test('readRun says which stored pages are junk', async (t) => {
  const dir = scratch(t);
  await crawlOn((n) => n === 7 && html(SHELL), { store: folderStore(dir) });
  const flagged = [];
  for await (const { url, junk } of readRun(dir)) if (junk) flagged.push([url, junk.kind]);
  assert.deepEqual(flagged, [['https://a.test/7', 'script_shell']]);
});
