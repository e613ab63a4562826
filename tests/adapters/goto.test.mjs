import assert from 'node:assert/strict';
import { after, afterEach, before, beforeEach, describe, test } from 'node:test';
import {
  attemptsOf,
  BLOCK,
  chromium,
  createGoto,
  firstGap,
  host,
  launchOptions,
  QUICK,
  SCRIPTED_BLOCK,
  waitFor,
} from './support.mjs';

const LAUNCHERS = {
  Playwright: async () => (await import('playwright-core')).chromium.launch(launchOptions()),
  Puppeteer: async () => (await import('puppeteer-core')).default.launch(launchOptions()),
};

for (const [library, launch] of Object.entries(LAUNCHERS)) {
  describe(library, { skip: chromium.skip }, () => {
    let browser;
    let page;
    before(async () => {
      browser = await launch();
    });
    beforeEach(async () => {
      page = await browser.newPage();
    });
    afterEach(() => page.close());
    after(() => browser?.close());

    test('Retry-After is waited out, even with no body to render and a #fragment in the URL', async (t) => {
      const server = await host(t, [waitFor(1, { body: '' }), 503, 200]);
      const response = await createGoto(QUICK)(page, `${server.origin}/#items`);
      assert.equal(response.status(), 200);
      assert.equal(await page.title(), 'Catalogue');
      assert.equal(server.requests.length, 3);
      assert.ok(firstGap(server) >= 1000);
    });

    test('a reset is seen for what it is', async (t) => {
      const server = await host(t, ['reset']);
      const error = await createGoto({ retry: { attempts: 1 } })(page, server.origin).catch((error) => error);
      assert.equal(attemptsOf(error)[0].fault, 'connection_lost');
    });

    test('a cut body is seen for what it is, and retried', async (t) => {
      const server = await host(t, ['cut', 200]);
      const response = await createGoto(QUICK)(page, server.origin);
      assert.equal(attemptsOf(response)[0].reason, 'body_cut');
      assert.equal(await page.title(), 'Catalogue');
    });

    test("silence ends at the policy's timers", async (t) => {
      const server = await host(t, ['stall']);
      const goto = createGoto({ retry: { attempts: 1 }, timeouts: { connectMs: 100, silenceMs: 400 } });
      const error = await goto(page, server.origin).catch((error) => error);
      assert.match(error.message, /500 ?ms/);
      assert.equal(attemptsOf(error)[0].fault, 'timeout');
    });

    test('a 404 resolves after one request', async (t) => {
      const server = await host(t, [404]);
      assert.equal((await createGoto(QUICK)(page, server.origin)).status(), 404);
      assert.equal(server.requests.length, 1);
    });

    test('a block that a script renders rejects, stays on screen, and pauses the host', async (t) => {
      const server = await host(t, [SCRIPTED_BLOCK]);
      const goto = createGoto({ ...QUICK, patienceMs: 0 });
      await assert.rejects(goto(page, `${server.origin}/1`), { name: 'BlockedError' });
      assert.match(await page.content(), /unusual traffic/);
      await assert.rejects(goto(page, `${server.origin}/2`), { name: 'HostUnavailableError' });
      assert.equal(server.requests.length, 1);
    });

    test('a block page that reloads itself makes no request during the pause', async (t) => {
      const server = await host(t, [{ ...BLOCK, headers: { refresh: '5' } }, 200]);
      await createGoto({ ...QUICK, block: { pauseMs: 6000 } })(page, server.origin);
      assert.equal(server.requests.length, 2);
      assert.ok(firstGap(server) >= 6000);
    });

    test('a challenge that gives way to the page by itself is no block', async (t) => {
      const challenge = {
        status: 403,
        body: BLOCK.body.replace('<head>', '<head><script>location.replace("/next")</script>'),
      };
      const server = await host(t, { '/': [challenge], '/next': [200] });
      const response = await createGoto({ ...QUICK, patienceMs: 0 })(page, server.origin);
      assert.deepEqual([response.status(), await page.title()], [200, 'Catalogue']);
      assert.equal(server.requests.length, 2);
    });

    test('an abort ends a navigation, and the page can be used again', async (t) => {
      const controller = new AbortController();
      const server = await host(t, (count) => {
        if (count > 0) return 200;
        controller.abort(new Error('enough'));
        return 'stall';
      });
      const goto = createGoto(QUICK);
      await assert.rejects(goto(page, server.origin, { signal: controller.signal }), /enough/);
      assert.equal((await goto(page, server.origin)).status(), 200);
      assert.equal(server.requests.length, 2);
    });
  });
}

test('a try that the blank page cuts off is made again', async () => {
  let tries = 0;
  const page = {
    on() {},
    off() {},
    async goto(url) {
      if (url === 'about:blank' || ++tries > 1) return null;
      throw new Error(`page.goto: Navigation to "${url}" is interrupted by another navigation to "about:blank"`);
    },
  };
  await createGoto(QUICK)(page, 'https://shop.test/');
  assert.equal(tries, 2);
});
