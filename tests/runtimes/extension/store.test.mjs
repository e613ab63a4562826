// extensionStore on Chromium's IndexedDB, from a page of an extension.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { ROOT } from '../../js/support/needs.mjs';
import { tempFolder } from '../../js/support/packed.mjs';
import { until } from '../../js/support/until.mjs';
import { launch, noChromium } from '../support/chromium.mjs';
import { buildExtension, openPopup } from '../support/extension.mjs';
import { consumerProject } from '../support/project.mjs';
import { reply, silence, startSite } from '../support/site.mjs';

/** In the page: makes a database by hand. `{ blob }` in a row's body stands for a Blob. */
async function createDatabase([name, version, tables]) {
  const request = indexedDB.open(`forbear:${name}`, version);
  request.onupgradeneeded = () => {
    for (const [table, rows] of Object.entries(tables)) {
      const store = request.result.createObjectStore(table);
      for (const [key, row] of Object.entries(rows))
        store.put(row.body?.blob === undefined ? row : { ...row, body: new Blob([row.body.blob]) }, key);
    }
  };
  await new Promise((resolve) => request.addEventListener('success', resolve));
  request.result.close();
}

describe('extensionStore', { skip: noChromium }, () => {
  const profile = tempFolder('profile');
  let folder;
  let browser;
  let page;

  async function startBrowser() {
    browser = await launch({ extensions: [folder], profile });
    ({ page } = await openPopup(browser, folder));
  }

  before(async () => {
    folder = await buildExtension(consumerProject(), "import './extension-worker.mjs';");
    await startBrowser();
  });
  after(() => browser?.close());

  test('shows a stored wait for a sign-in, until a crawl tries that host again', async () => {
    const tables = JSON.parse(readFileSync(join(ROOT, 'tests/fixtures/extension-sign-in-v1.json'), 'utf8'));
    await page.evaluate(createDatabase, ['sign-in', 1, tables]);
    const [before, after] = await page.evaluate(async () => {
      const store = forbear.extensionStore('sign-in');
      const first = await store.status();
      await forbear.crawl([], { store, transport: async () => new Response('page') });
      return [first, await store.status()];
    });
    const url = 'https://shop.example/orders';
    assert.deepEqual(before.paused, [{ host: 'shop.example', url, reason: 'login_required', waitMs: 0 }]);
    assert.deepEqual([after.done, after.paused], [1, []]);
  });

  test('goes on from a store of version 1', async () => {
    const tables = JSON.parse(readFileSync(join(ROOT, 'tests/fixtures/extension-store-v1.json'), 'utf8'));
    await page.evaluate(createDatabase, ['v1', 1, tables]);
    const { summary, sent, failures, evidence } = await page.evaluate(async () => {
      const [store, sent, start] = [forbear.extensionStore('v1'), [], performance.now()];
      // From the time at which the store was written, 50 times as fast.
      const seconds = () => ((performance.now() - start) * 50) / 1000;
      const clock = {
        now: () => Math.floor(1_800_000_000_000 + seconds() * 1000),
        setTimer: (ms, callback) => clearTimeout.bind(null, setTimeout(callback, ms / 50)),
      };
      async function transport(url) {
        sent.push([new URL(url).host, seconds()]);
        return new Response('', { status: url.includes('retried') ? 500 : 200 });
      }
      const options = { store, clock, transport, retry: { attempts: 2 }, requeue: false, onEvent() {} };
      const summary = await forbear.crawl(['https://done.example/'], options);
      const failures = await store.failures();
      const evidence = await store.evidenceOf(failures.find(({ url }) => url.includes('empty')));
      return { summary, sent, failures, evidence: await evidence.text() };
    });
    assert.deepEqual(summary, { total: 5, done: 2, failed: 3, pending: 0 });
    assert.deepEqual(sent.map(([host]) => host).sort(), ['limited.example', 'retried.example']);
    assert.ok(
      sent.every(([host, seconds]) => seconds >= (host === 'limited.example' ? 200 : 60)),
      JSON.stringify(sent),
    );
    assert.deepEqual(Object.fromEntries(failures.map(({ url, reason }) => [new URL(url).host, reason])), {
      'empty.example': 'invalid_content',
      'post.example': 'outcome_unknown',
      'retried.example': 'attempts_spent',
    });
    assert.equal(evidence, 'nothing');
  });

  test('refuses a store of a later version', async () => {
    await page.evaluate(createDatabase, ['later', 2, {}]);
    const crawling = page.evaluate(() => forbear.crawl([], { store: forbear.extensionStore('later') }));
    await assert.rejects(crawling, /written by a later version of forbear/);
  });

  test('gives back every page once, streamed ones too, and keeps no body if told so', async () => {
    const stored = (keepBodies) =>
      page.evaluate(async (keepBodies) => {
        const store = forbear.extensionStore(`pages-${keepBodies}`, { keepBodies });
        const urls = Array.from({ length: 200 }, (_, index) => `https://a.example/${index}`);
        const transport = async (url) => new Response(url);
        await forbear.crawl(urls, { store, transport, readAheadBytes: 20, block: false });
        const pages = [];
        for await (const { url, response } of store.pages()) pages.push([url, await response.text()]);
        return pages;
      }, keepBodies);
    const pages = await stored(true);
    assert.deepEqual([pages.length, new Map(pages).size], [200, 200]);
    assert.deepEqual(
      pages.filter(([url, text]) => text !== url),
      [],
    );
    assert.deepEqual(
      (await stored(false)).map(([, text]) => text),
      Array(200).fill(''),
    );
  });

  test("keeps each request's data through a stop, and gives it back", async () => {
    const found = await page.evaluate(async () => {
      const [store, stop] = [forbear.extensionStore('data'), new AbortController()];
      const transport = async (url) => new Response(url, { status: url.endsWith('gone') ? 404 : 200 });
      const urls = ['a', 'b', 'gone'].map((name) => ({ url: `https://a.example/${name}`, data: { name } }));
      await forbear.crawl(urls, { store, transport, concurrency: 1, signal: stop.signal, onPage: () => stop.abort() });
      await forbear.crawl([], { store, transport });
      const all = await store.failures();
      for await (const each of store.pages()) all.push(each);
      return all.map(({ url, data }) => `${url} ${data.name}`).sort();
    });
    assert.deepEqual(
      found,
      ['a', 'b', 'gone'].map((name) => `https://a.example/${name} ${name}`),
    );
  });

  test('keeps the flag on a page that is junk', async () => {
    const kinds = await page.evaluate(async () => {
      const [store, kinds] = [forbear.extensionStore('junk'), {}];
      const headers = { 'content-type': 'text/html' };
      const transport = async (url) =>
        new Response(`<h1>${url.includes('gone') ? 'Page not found' : 'Oak table'}</h1>`, { headers });
      await forbear.crawl(['https://gone.example/a', 'https://oak.example/a'], { store, transport });
      for await (const { url, junk } of store.pages()) kinds[new URL(url).host] = junk?.kind ?? null;
      return kinds;
    });
    assert.deepEqual(kinds, { 'gone.example': 'not_found', 'oak.example': null });
  });

  test('serves one crawl at a time', async () => {
    const [second, afterwards] = await page.evaluate(async () => {
      const crawl = (options) =>
        forbear.crawl(['https://a.example/'], { store: forbear.extensionStore('one'), ...options });
      const stop = new AbortController();
      const first = crawl({ transport: () => new Promise(() => {}), signal: stop.signal });
      const second = await crawl().catch((error) => error.message);
      stop.abort();
      await first;
      return [second, await crawl({ transport: async () => new Response('page') })];
    });
    assert.equal(second, 'the store "one" is in use by another crawl');
    assert.equal(afterwards.done, 1);
  });

  test('stops the crawl when a write fails, and marks no page done whose links were lost', async () => {
    const { error, status, resumed } = await page.evaluate(async () => {
      const { put } = IDBObjectStore.prototype;
      const store = forbear.extensionStore('full');
      const crawl = () =>
        forbear.crawl(['https://a.example/'], {
          store,
          transport: async () => new Response('page'),
          async onPage(_, { add }) {
            add('/link');
            await new Promise((resolve) => setTimeout(resolve, 20));
          },
        });
      IDBObjectStore.prototype.put = function (row, key) {
        if (row.job?.url.endsWith('/link')) throw new DOMException('no room', 'QuotaExceededError');
        return put.call(this, row, key);
      };
      const error = await crawl().catch(({ name }) => name);
      IDBObjectStore.prototype.put = put;
      return { error, status: await store.status(), resumed: await crawl() };
    });
    assert.equal(error, 'QuotaExceededError');
    assert.deepEqual([status.done, status.failed, status.pending], [0, 0, 1]);
    assert.deepEqual(resumed, { total: 2, done: 2, failed: 0, pending: 0 });
  });

  test('keeps a crawl over a restart of the browser', async (t) => {
    const site = await startSite({ '/': [silence, reply(200, 'page')] });
    t.after(site.close);
    await page.evaluate((url) => chrome.runtime.sendMessage(['add', [url]]), site.origin);
    await until(() => site.requests.length === 1);
    await browser.close();
    await startBrowser();
    await until(async () => (await page.evaluate(() => forbear.extensionStore().status())).done === 1);
  });
});
