// extensionCrawler in real workers: one extension for each test, all in one browser.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../js/support/until.mjs';
import { launch, noChromium } from '../support/chromium.mjs';
import { recipe } from '../support/docs.mjs';
import { buildExtension, openPopup, readTable } from '../support/extension.mjs';
import { consumerProject } from '../support/project.mjs';
import { reply, silence, startSite } from '../support/site.mjs';

const WORKER = "import './extension-worker.mjs';";
const ok = reply(200, 'page');
const late = (ms, step) => (response) => setTimeout(() => step(response), ms);
const hasStatus = ({ status }, expected) =>
  until(async () => {
    const actual = await status();
    return Object.entries(expected).every(([key, value]) => actual[key] === value) && actual;
  });
const refuses = (setUp, pattern) => ({
  ...setUp,
  run: async ({ send }) => assert.match((await send('errors')).join(), pattern),
});

const CASES = {
  'the recipe follows links': {
    worker: (origin) => recipe('extension.md', 'The worker', origin),
    site: { '/': [reply(200, '<a href="/next">')], '/next': [reply(503), ok] },
    run: (popup) => hasStatus(popup, { total: 2, done: 2 }),
  },

  'the recipe for plain crawl stores its page': {
    worker: (origin) => recipe('extension.md', 'With plain crawl', origin),
    site: { '/': [reply(503), ok] },
    run: (popup) => hasStatus(popup, { total: 1, done: 1 }),
  },

  'a long wait ends the slice, and the alarm is set for its end': {
    site: { '/': [reply(429, '', { 'retry-after': 200 })] },
    async run({ add, alarms, stopWorker, ringAlarm, isStopped, requests }) {
      const isSetForTheEnd = async () => (await alarms())[0].scheduledTime >= requests[0]?.at + 200_000;
      await add('/');
      await until(isSetForTheEnd);
      await stopWorker();
      await ringAlarm();
      await until(() => !isStopped());
      await until(isSetForTheEnd);
      assert.deepEqual([requests.length, (await alarms()).length], [1, 1]);
    },
  },

  'attempts add up over workers, and a dead letter gets one second pass': {
    options: { retry: { attempts: 2, baseMs: 3000, jitter: 0 } },
    site: { '/': [reply(500), reply(500), reply(500), reply(500), ok] },
    async run(popup) {
      const { add, send, requests, stopWorker, ringAlarm, page, triesStored } = popup;
      await add('/');
      for (const count of [1, 3]) {
        await until(async () => requests.length === count && (await triesStored())[0]?.attempts === 1);
        await stopWorker();
        await ringAlarm();
      }
      await until(async () => (await page.evaluate(() => forbear.extensionStore().failures()))[0]?.requeued);
      assert.equal(requests.length, 4);
      assert.ok(requests[1].at - requests[0].at >= 3000 && requests[3].at - requests[2].at >= 3000);
      await send('retryFailed');
      await hasStatus(popup, { total: 1, done: 1, failed: 0 });
    },
  },

  'an open breaker stays open': {
    options: { breaker: { failures: 1, openMs: 200_000 } },
    site: { '/a': [reply(503)] },
    async run({ add, status, stopWorker, requests }) {
      await add('/a');
      await until(async () => (await status()).paused[0]?.reason === 'breaker_open');
      await stopWorker();
      assert.equal(await add('/a', '/b'), 1);
      await sleep(1500);
      assert.equal(requests.length, 1);
    },
  },

  'a POST that was under way is not sent again': {
    site: { '/': [silence] },
    async run(popup) {
      const { send, origin, requests, stopWorker, ringAlarm, page } = popup;
      await send('add', [{ url: `${origin}/`, method: 'POST', body: 'order=1' }]);
      await until(() => requests.length === 1);
      await stopWorker();
      await ringAlarm();
      await hasStatus(popup, { failed: 1, pending: 0 });
      const [{ reason }] = await page.evaluate(() => forbear.extensionStore().failures());
      assert.deepEqual([reason, requests.length], ['outcome_unknown', 1]);
    },
  },

  'a slice whose time is up lets its request end, and starts no other': {
    options: { sliceMs: 1500, concurrency: 1 },
    site: { '/a': [late(4000, ok)], '/b': [ok] },
    async run(popup) {
      const { add, requests, alarms, ringAlarm } = popup;
      await add('/a', '/b');
      await hasStatus(popup, { done: 1, pending: 1 });
      await until(async () => (await alarms())[0].scheduledTime >= requests[0].at + 4000 + 30_000);
      assert.equal(requests.length, 1);
      await ringAlarm();
      await hasStatus(popup, { done: 2 });
      assert.deepEqual(
        requests.map(({ path }) => path),
        ['/a', '/b'],
      );
    },
  },

  'URLs are stored before add resolves, however many': {
    options: { pace: { perSecond: 0.001 } },
    async run({ add, stopWorker, status }) {
      const paths = Array.from({ length: 2400 }, (_, index) => `/${index}`);
      assert.deepEqual(await Promise.all([add(...paths.slice(0, 1500)), add(...paths.slice(1000))]), [1500, 900]);
      await stopWorker();
      assert.equal((await status()).total, 2400);
    },
  },

  'an error of a callback is reported, and the crawl is put off': {
    options: { failOnProgress: true, concurrency: 1 },
    site: { '/a': [ok] },
    async run({ add, send, alarms }) {
      await add('/a', '/b');
      await until(async () => (await alarms())[0].scheduledTime > Date.now() + 200_000);
      assert.deepEqual(await send('errors'), ['the callback broke']);
    },
  },

  'a manifest without alarms is told the line': refuses(
    { manifest: { permissions: [] } },
    /"permissions": \["alarms"\]/,
  ),
  'a manifest without wasm is told the line': refuses(
    { manifest: { content_security_policy: undefined } },
    /manifest\.json: "content_security_policy": \{ "extension_pages": "script-src 'self' 'wasm-unsafe-eval'/,
  ),
  'timers past the limit are refused': refuses(
    { options: { hosts: { 'a.example': { timeouts: { silenceMs: 30_000 } } } } },
    /hosts\["a.example"\].timeouts.connectMs \(5000\) and silenceMs \(30000\)/,
  ),
};

describe('extensionCrawler', { skip: noChromium, concurrency: 4 }, () => {
  const stages = {};
  let browser;

  before(async () => {
    const project = consumerProject();
    for (const [name, { site: scripts = {}, worker, options = {}, manifest }] of Object.entries(CASES)) {
      const site = await startSite(scripts, { hidesHeaders: true });
      const edit = (usual) => Object.assign(usual, { description: JSON.stringify(options) }, manifest);
      stages[name] = { site, folder: await buildExtension(project, worker?.(site.origin) ?? WORKER, edit) };
    }
    browser = await launch({ extensions: Object.values(stages).map(({ folder }) => folder) });
  });

  after(async () => {
    await browser?.close();
    for (const { site } of Object.values(stages)) site.close();
  });

  for (const [name, { run }] of Object.entries(CASES)) {
    test(name, async () => {
      const { site, folder } = stages[name];
      const popup = await openPopup(browser, folder);
      const { page } = popup;
      const send = (...message) => page.evaluate((each) => chrome.runtime.sendMessage(each), message);
      await run({
        ...popup,
        ...site,
        send,
        add: (...paths) =>
          send(
            'add',
            paths.map((path) => site.origin + path),
          ),
        status: () => page.evaluate(() => forbear.extensionStore().status()),
        triesStored: () => page.evaluate(readTable, ['crawl', 'tries']),
      });
      await page.close();
    });
  }
});
