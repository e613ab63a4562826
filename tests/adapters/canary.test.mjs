// With `block.canary`, the adapters prove a block that has no wording, as `crawl` does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CheerioCrawler } from '@crawlee/cheerio';
import { rig } from './crawlee-rig.mjs';
import { chromium, createGoto, host, launchOptions, QUICK } from './support.mjs';

const POLICY = { block: { canary: true, pauseMs: 200 }, pace: { learn: false } };
const QUIET = { body: '<title>Shop</title><p>Something is on its way.</p>' };
/** Its third and fourth requests get the quiet page. */
const briefly = (count) => (count === 2 || count === 3 ? QUIET : 200);

test("no quiet block reaches Crawlee's handler", async (t) => {
  const server = await host(t, briefly);
  const { crawler, handled, failed } = rig(CheerioCrawler, { maxConcurrency: 1 }, POLICY);
  await crawler.run(server.urls(4));
  assert.deepEqual([handled.map(({ title }) => title), failed], [Array(4).fill('Catalogue'), []]);
  assert.equal(server.requests[3].path, '/1');
});

test('createGoto sends its canary in a tab of its own', { skip: chromium.skip }, async (t) => {
  const browser = await (await import('playwright-core')).chromium.launch(launchOptions());
  t.after(() => browser.close());
  const [server, goto] = [await host(t, briefly), createGoto({ ...QUICK, ...POLICY })];
  const page = await (await browser.newContext()).newPage();
  for (const url of server.urls(3)) {
    await goto(page, url);
    assert.deepEqual([page.url(), await page.title()], [url, 'Catalogue']);
  }
  assert.equal(server.requests[3].path, '/1');
});

for (const library of ['playwright-core', 'puppeteer-core']) {
  test(`the browser's cache answers no canary and no probe of ${library}`, { skip: chromium.skip }, async (t) => {
    const { chromium: launcher, default: puppeteer } = await import(library);
    const browser = await (launcher ?? puppeteer).launch(launchOptions());
    t.after(() => browser.close());
    const headers = { 'cache-control': 'max-age=3600' };
    const server = await host(t, (count) => ({ ...(briefly(count) === QUIET && QUIET), headers }));
    const page = await (launcher ? await browser.newContext() : browser).newPage();
    const goto = createGoto({ ...QUICK, ...POLICY });
    for (const url of server.urls(3)) {
      await goto(page, url);
      assert.equal(await page.title(), 'Catalogue');
    }
  });
}
