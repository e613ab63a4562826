import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { crawl, parseRobots } from 'forbear';
import { folderStore } from 'forbear/node';
import { replay } from 'forbear/testing';
import { scratch } from '../support/scratch.mjs';
import { counts, rig, urlsOn } from './support.mjs';

/** A crawl on which `answer(url)` gives a response, or nothing for a plain page. */
function site(answer) {
  const requests = [];
  const wrap = (clock) => async (url, init) => {
    requests.push({ url, at: clock.now(), method: init.method, headers: new Headers(init.headers) });
    return answer(url) ?? new Response(`page ${url}`);
  };
  return { ...rig({ wrap }), requests, urls: () => requests.map(({ url }) => url) };
}

const redirect = (location) => new Response(null, { status: 302, headers: { location } });
const robots = (text) => (url) => (url.endsWith('/robots.txt') ? new Response(text) : undefined);

test('parseRobots reads text and bytes, and says what is wrong with anything else', () => {
  const text = 'User-agent: mybot\nDisallow: /é\nCrawl-delay: 0.5\nSitemap: /map.xml';
  const bytes = new TextEncoder().encode(text);
  for (const rules of [text, bytes, bytes.buffer].map(parseRobots)) {
    assert.deepEqual([rules.allows(new URL('https://a.test/é'), 'MyBot'), rules.allows('/é')], [false, true]);
    assert.deepEqual([rules.crawlDelayMs('mybot'), rules.crawlDelayMs('other')], [500, undefined]);
    assert.deepEqual(rules.sitemaps, ['/map.xml']);
  }
  assert.throws(() => parseRobots(new Response('')), /text or bytes/);
});

test('a rule deep in a large file is obeyed, whatever the limits and checks for pages', async () => {
  const padding = '# a comment\n'.repeat(40_000);
  const { run, urls } = site(robots(`User-agent: *\n${padding}Disallow: /1\n${padding}`));
  const limits = { readAheadBytes: 0, guard: { maxBodyBytes: 1000 } };
  const expect = (response) => !response.url.endsWith('.txt');
  const { summary, failures } = await run(urlsOn('a.test', 2), { robots: true, expect, ...limits });
  assert.deepEqual(summary, counts(2, 1, 1));
  assert.equal(failures.get('https://a.test/1').reason, 'robots_disallowed');
  assert.deepEqual(urls(), ['https://a.test/robots.txt', 'https://a.test/0']);
});

test('the file is a plain GET with the headers that its page would have on that origin', async () => {
  const { run, requests } = site((url) => (url === 'https://a.test/' ? redirect('https://b.test/') : undefined));
  const request = { url: 'https://a.test/', method: 'POST', body: '{}', headers: { 'content-type': 'text/json' } };
  await run([request], { robots: 'mybot', headers: { 'user-agent': 'mybot/1', authorization: 'secret' } });
  const files = requests.filter(({ url }) => url.endsWith('/robots.txt'));
  assert.deepEqual(
    files.map(({ method, headers }) => [method, Object.fromEntries(headers)]),
    [
      ['GET', { authorization: 'secret', 'user-agent': 'mybot/1' }],
      ['GET', { 'user-agent': 'mybot/1' }],
    ],
  );
});

test('a crawl delay is kept and told, and its log replays', async (t) => {
  const dir = scratch(t);
  const { run, requests } = site(robots('User-agent: *\nCrawl-delay: 3600'));
  const { events } = await run(urlsOn('a.test', 2), { robots: true, store: folderStore(dir) });
  assert.equal(requests[2].at - requests[1].at, 300_000);
  const { host, delayMs, askedMs } = events.find(({ type }) => type === 'crawl_delay');
  assert.deepEqual([host, delayMs, askedMs], ['a.test', 300_000, 3_600_000]);
  assert.equal(replay(readFileSync(join(dir, 'attempts.jsonl'), 'utf8')).matched, 3);
});

test('scope is asked of links and redirects, and depth holds across a resume', async (t) => {
  const store = folderStore(scratch(t));
  const { run, urls } = site((url) => (url.endsWith('/away') ? redirect('https://b.test/') : undefined));
  const [asked, added, stop] = [[], [], new AbortController()];
  const scope = (url, { depth, from }) => asked.push([url, depth, from]) && url.includes('a.test') && depth <= 2;
  const onPage = (_, { depth, add }) => {
    added.push([depth, add(`/${depth + 1}`)]);
    if (depth === 1) stop.abort();
  };
  const input = ['https://a.test/0', 'https://c.test/away'];
  const first = await run(input, { store, scope, onPage, signal: stop.signal });
  assert.equal(first.failures.get('https://c.test/away').reason, 'out_of_scope');
  assert.deepEqual((await run(input, { store, scope, onPage })).summary, counts(4, 3, 1));
  assert.deepEqual(added.flat(), [0, true, 1, true, 2, false]);
  assert.deepEqual(asked.sort().slice(-2), [
    ['https://a.test/3', 3, 'https://a.test/2'],
    ['https://b.test/', 0, 'https://c.test/away'],
  ]);
  assert.ok(!urls().includes('https://b.test/'));
});

test('a bad option or a fault in scope rejects', async () => {
  for (const robots of ['', '42', 7]) await assert.rejects(crawl([], { robots }), /robots must be a product token/);
  const options = { scope: async () => false, onPage: (_, { add }) => add('/1') };
  await assert.rejects(site(() => {}).run(['https://a.test/'], options), /scope must answer at once/);
});

test('whatever hosts answer and whenever a crawl stops, each URL is accounted for and none is forbidden', async () => {
  const answers = [
    () => new Response('', { status: 503 }),
    () => new Response('', { status: 429, headers: { 'retry-after': '40' } }),
    () => Promise.reject(new TypeError('fetch failed', { cause: { code: 'ECONNREFUSED' } })),
  ];
  for (let seed = 1; seed <= 30; seed++) {
    let state = seed;
    const roll = (sides) => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return (state >>> 8) % sides;
    };
    const link = () => `http${roll(2) ? 's' : ''}://${'abc'[roll(3)]}.test/${roll(20)}`;
    const { run, urls } = site((url) => {
      if (roll(5) < 2) return answers[roll(3)]();
      return robots('User-agent: *\nDisallow: /1\nCrawl-delay: 3')(url) ?? (roll(4) ? undefined : redirect(link()));
    });
    const limits = [{}, { maxTimeMs: roll(20_000) }, { deadlineMs: 5000, patienceMs: 0 }][seed % 3];
    const options = { robots: true, concurrency: 1 + roll(4), onPage: (_, { add }) => add(link()), ...limits };
    const { summary } = await run(Array.from({ length: 15 }, link), options);
    assert.ok(summary.pending === 0 || 'maxTimeMs' in limits, `seed ${seed}`);
    assert.ok(!urls().some((url) => url.includes('.test/1')), `seed ${seed}`);
  }
});
