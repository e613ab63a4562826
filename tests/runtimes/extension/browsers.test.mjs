// One manifest and one worker in Chromium and in Firefox: stops, the HTTP cache, logins and trying a host now.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { until as poll } from '../../js/support/until.mjs';
import { launch, noChromium } from '../support/chromium.mjs';
import { buildExample } from '../support/example.mjs';
import { buildExtension, openPopup } from '../support/extension.mjs';
import { launchFirefox, noFirefox } from '../support/firefox.mjs';
import { consumerProject } from '../support/project.mjs';
import { LONG_TEXT, reply, startSite } from '../support/site.mjs';

/** Each look is a round trip through the browser, and quicker ones would take the CPU from the crawl. */
const until = (check) => poll(check, undefined, 250);

async function launchChromium(extensions) {
  const browser = await launch({ extensions });
  return {
    async open(folder) {
      const { page, stopWorker } = await openPopup(browser, folder);
      return { evaluate: (fn, argument) => page.evaluate(fn, argument), stopWorker };
    },
    visit: async (url) => (await browser.newPage()).goto(url),
    close: () => browser.close(),
  };
}

const BROWSERS = { Chromium: [launchChromium, noChromium], Firefox: [launchFirefox, noFirefox] };
const CACHED = { 'cache-control': 'max-age=3600' };
const PATHS = Array.from({ length: 20 }, (_, index) => `/${index}`);
/** After a block the pace is the pages before it, spread over the pause. This many keep the rest to a few seconds. */
const BEFORE_BLOCK = 60;
const MANY_PATHS = Array.from({ length: BEFORE_BLOCK + 4 }, (_, index) => `/${index}`);
const everyPath = (step, paths = PATHS) => Object.fromEntries(paths.map((path) => [path, [step]]));
const article = (response) => reply(200, `<title>Item</title><p>${response.req.url} ${LONG_TEXT}`, CACHED)(response);

/** A site whose pages need the cookie that a visit to /enter sets, once `open` pages have been served. */
function guarded(name, refusal, open) {
  let served = 0;
  const isIn = ({ req }) => req.headers.cookie?.includes(`${name}=1`) || served++ < open;
  return {
    ...everyPath((response) => (isIn(response) ? article : refusal)(response)),
    '/login': [reply(200, '<title>Sign in</title><form><input type="password"></form>')],
    '/enter': [reply(200, 'Welcome', { 'set-cookie': `${name}=1; Path=/` })],
  };
}

const signsIn = (name, refusal, resume) => ({
  site: () => guarded(name, refusal, 4),
  async run({ add, shows, stopWorker, visit, origin, send, evaluate }) {
    await add(PATHS);
    const { paused, ...counts } = await shows(({ paused }) => paused.length > 0);
    assert.deepEqual([paused[0].reason, paused[0].host], ['login_required', new URL(origin).host]);
    assert.ok(paused[0].url.startsWith(`${origin}/`));
    assert.deepEqual(counts, { total: 20, done: 4, failed: 0, pending: 16 });
    await until(() => evaluate(async () => (await chrome.alarms.getAll())[0].scheduledTime > Date.now() + 200_000));
    await stopWorker();
    await visit(`${origin}/enter`);
    await send(resume, origin);
    await shows(({ done, paused }) => done === 20 && paused.length === 0);
  },
});

const CASES = {
  "a server's wait outlasts a stop, and tryNow does not cut it short": {
    site: () => ({ '/0': [reply(429, '', { 'retry-after': 6 }), article] }),
    async run({ add, shows, stopWorker, send, origin, requests }) {
      await add(['/0']);
      await shows(({ paused }) => paused[0]?.reason === 'server_wait');
      await stopWorker();
      const isTried = await send('tryNow', origin);
      assert.ok(!isTried || Date.now() - requests[0].at >= 6000);
      await shows(({ done }) => done === 1);
      assert.ok(requests[1].at - requests[0].at >= 6000);
    },
  },

  'the cache answers no canary and no probe, and tryNow ends the pause': {
    options: { concurrency: 1 },
    site(state) {
      const quiet = reply(200, '<title>Shop</title><p>Something is on its way.</p>', CACHED);
      return everyPath(
        (response, { length }) => (length > BEFORE_BLOCK && !state.isOver ? quiet : article)(response),
        MANY_PATHS,
      );
    },
    async run({ add, shows, send, origin, state, evaluate }) {
      await add(MANY_PATHS);
      const { done } = await shows(({ paused, pending }) => paused[0]?.reason === 'blocked' || pending === 0);
      assert.equal(done, BEFORE_BLOCK);
      state.isOver = true;
      assert.equal(await send('tryNow', origin), true);
      await shows((status) => status.done === MANY_PATHS.length);
      const junk = await evaluate(async () => {
        const found = [];
        for await (const { url, response } of forbear.extensionStore().pages())
          if (!(await response.text()).includes('Item')) found.push(url);
        return found;
      });
      assert.deepEqual(junk, []);
    },
  },

  'a 401 pauses the host until the user has signed in': signsIn('a', reply(401), 'tryNow'),
  'so does a redirect to a sign-in page': signsIn('b', reply(302, '', { location: '/login' }), 'retryFailed'),

  'pages that no login opens do not keep those behind them waiting': {
    options: { concurrency: 1 },
    site: () => ({
      ...everyPath(article),
      ...Object.fromEntries(PATHS.slice(0, 7).map((path) => [path, [reply(401)]])),
    }),
    async run({ add, shows, send, origin }) {
      await add(PATHS);
      assert.equal((await shows(({ paused }) => paused.length > 0)).done, 0);
      await send('tryNow', origin);
      await shows(({ done }) => done === 13);
    },
  },

  'a POST that got a 401 waits too, over a stop': {
    site: () => guarded('e', reply(401), 0),
    async run({ shows, stopWorker, visit, origin, send }) {
      await send(
        'add',
        PATHS.slice(0, 3).map((path) => ({ url: origin + path, method: 'POST', body: 'order=1' })),
      );
      await shows(({ paused }) => paused.length > 0);
      await stopWorker();
      await visit(`${origin}/enter`);
      await send('tryNow', origin);
      assert.equal((await shows(({ pending }) => pending === 0)).done, 3);
    },
  },

  'retryFailed brings back a lone page that was lost for want of a login': {
    site: () => guarded('c', reply(401), 0),
    async run({ add, shows, visit, origin, send }) {
      await add(['/0']);
      await shows(({ failed }) => failed === 1);
      await visit(`${origin}/enter`);
      await send('retryFailed');
      await shows(({ done, failed }) => done === 1 && failed === 0);
    },
  },
};

const project = consumerProject();
const folders = {};
for (const [index, [name, { options = {} }]] of Object.entries(CASES).entries()) {
  folders[name] = await buildExtension(project, "import './extension-worker.mjs';", (manifest) => {
    manifest.description = JSON.stringify(options);
    manifest.browser_specific_settings.gecko.id = `case-${index}@example.com`;
  });
}
const example = await buildExample();

function inBrowser([title, [launchBrowser, skip]]) {
  describe(`in ${title}`, { skip, concurrency: 3 }, () => {
    let browser;
    before(async () => {
      browser = await launchBrowser([...Object.values(folders), example]);
    });
    after(() => browser?.close());

    async function stage(t, folder, scripts) {
      const site = await startSite(scripts, { hidesHeaders: true });
      t.after(site.close);
      return { ...site, ...(await browser.open(folder)), visit: browser.visit };
    }

    for (const [name, { site, run }] of Object.entries(CASES)) {
      test(name, async (t) => {
        const state = {};
        const staged = await stage(t, folders[name], site(state));
        const send = (...message) => staged.evaluate((each) => chrome.runtime.sendMessage(each), message);
        const add = (paths) =>
          send(
            'add',
            paths.map((path) => staged.origin + path),
          );
        const shows = (holds) =>
          until(async () => {
            const status = await staged.evaluate(() => forbear.extensionStore().status());
            return holds(status) && status;
          });
        await run({ ...staged, state, send, add, shows });
      });
    }

    test("the example's popup asks for a sign-in, and goes on after it", async (t) => {
      const { evaluate, origin, visit } = await stage(t, example, guarded('d', reply(401), 4));
      const shows = (selector, pattern) =>
        until(async () => pattern.test(await evaluate((each) => document.querySelector(each).textContent, selector)));
      await until(() => evaluate(() => !!document.querySelector('#add').onsubmit));
      await evaluate(
        (urls) => {
          document.querySelector('#urls').value = urls;
          document.querySelector('#add button').click();
        },
        PATHS.map((path) => origin + path).join('\n'),
      );
      await shows('#paused ul', /Sign in/);
      assert.ok((await evaluate(() => document.querySelector('#paused a').href)).startsWith(origin));
      await visit(`${origin}/enter`);
      await evaluate(() => document.querySelector('#paused button').click());
      await shows('#done', /^20$/);
    });
  });
}

describe('an extension', { concurrency: true }, () => Object.entries(BROWSERS).forEach(inBrowser));
