// examples/extension, built as its README says and used through its popup.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { until } from '../../js/support/until.mjs';
import { launch, noChromium } from '../support/chromium.mjs';
import { buildExample } from '../support/example.mjs';
import { openPopup } from '../support/extension.mjs';
import { reply, silence, startSite } from '../support/site.mjs';

test('the example extension', { skip: noChromium }, async (t) => {
  const folder = await buildExample();
  const browser = await launch({ extensions: [folder] });
  t.after(() => browser.close());
  const { page, stopWorker, isStopped, alarms } = await openPopup(browser, folder);
  const shows = (selector, pattern) => until(async () => pattern.test(await page.textContent(selector)));
  const add = async (urls) => {
    await page.fill('#urls', urls.join('\n'));
    await page.click('#add button');
  };
  const site = async (scripts) => {
    const started = await startSite(scripts, { hidesHeaders: true });
    t.after(started.close);
    return started;
  };

  await t.test('loses no URL and sends none early, when stopped during a wait and during a request', async () => {
    const WAIT_S = 25;
    const page200 = (path) => reply(200, `page ${path}`);
    const paths = ['/1', '/2', '/3', '/4', '/5', '/6'];
    const limited = await site({
      '/first': [reply(429, '', { 'retry-after': WAIT_S }), page200('/first')],
      ...Object.fromEntries(paths.map((path) => [path, [page200(path)]])),
    });
    const slow = await site({ '/slow': [silence, page200('/slow')] });
    const urls = [...['/first', ...paths].map((path) => limited.origin + path), `${slow.origin}/slow`];

    await add(urls.slice(0, 1));
    await shows('#paused', /asked us to wait/);
    await stopWorker();

    // This wakes a new worker in the middle of the wait.
    await add(urls.slice(1));
    await shows('#message', /Added 7/);
    await until(() => slow.requests.length === 1);
    await stopWorker();
    await slow.requests[0].closed;

    const [alarm, ...others] = await alarms();
    assert.deepEqual(others, []);
    assert.ok(alarm.scheduledTime - slow.requests[0].at > 20_000, 'a packed extension could not have this alarm');
    assert.ok(isStopped());
    // From here only the alarm can wake it.
    await shows('#state', /Finished/);

    const [refused, ...later] = limited.requests;
    assert.deepEqual(
      later.filter(({ at }) => at < refused.at + WAIT_S * 1000),
      [],
    );
    assert.deepEqual([later.length, slow.requests.length], [7, 2]);
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('#export')]);
    const lines = readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    assert.deepEqual(
      Object.fromEntries(lines.map(({ url, body }) => [url, body])),
      Object.fromEntries(urls.map((url) => [url, `page ${new URL(url).pathname}`])),
    );
    await until(async () => (await alarms()).length === 0);
  });

  await t.test(
    'lists failures as text, keeps them over a stop, and does not retry before the server asked',
    async () => {
      const busy = await site({ '/busy': [reply(503, '', { 'retry-after': 48 * 3600 })] });
      const other = await site({});
      await add([`${busy.origin}/busy`, `${other.origin}/<b>missing`]);
      await shows('#failed', /^2$/);
      await stopWorker();
      await page.reload();
      await shows('#dead', /\/busy/);
      await shows('#final', /<b>missing.*not found \(404\)/);
      await shows('#paused', /48 h left/);
      await page.click('#retry');
      await shows('#message', /1 left out/);
      assert.equal(busy.requests.length, 1);
    },
  );

  await t.test('refuses a line that is no URL, and clears the crawl but not the pauses', async () => {
    await add(['example.com/page']);
    await shows('#message', /“example.com\/page” is not an http or https URL/);
    page.once('dialog', (dialog) => dialog.accept());
    await page.click('#clear');
    await until(() => page.isHidden('#progress'));
    assert.ok(await page.isVisible('#paused'));
  });
});
