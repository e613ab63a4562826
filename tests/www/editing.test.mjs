// Changing the setup: what is typed, what can be taken back, and what is on the screen afterwards.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { skip } from '../js/support/playground.mjs';
import { choose, field, problemOf, startSite, totals } from './site.mjs';

const hostsOf = async (page) => {
  await totals(page);
  return page.locator('.host summary').allTextContents();
};
const untilHosts = (page, names) =>
  page.waitForFunction(
    (wanted) => [...document.querySelectorAll('.host summary')].map((each) => each.textContent).join() === wanted,
    names.join(),
  );

describe('editing in the playground', { skip }, () => {
  let site;
  before(async () => {
    site = await startSite();
  });
  after(() => site?.close());

  test("a situation takes the visitor's hosts away only until Undo, or Back", async (t) => {
    const page = await site.open(t, '#situation=flaky');
    await choose(page, 'Hosts');
    await field(page, 'Name').fill('mine.example');
    await choose(page, 'Outage');
    await page.goBack();
    await untilHosts(page, ['mine.example']);
    await page.goForward();
    await untilHosts(page, ['shop.example']);
    await choose(page, 'Stalls');
    await page.getByRole('button', { name: 'Undo' }).click();
    assert.deepEqual(await hostsOf(page), ['mine.example']);
  });

  test('an edit that is not yet in the address is not written over another entry of the history', async (t) => {
    const page = await site.open(t, '#situation=flaky');
    await totals(page);
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 3_600_000);
    await field(page, 'Attempts').fill('2');
    await page.evaluate(() => history.pushState(null, '', '#situation=outage'));
    await page.clock.runFor(1000);
    assert.equal(await page.evaluate(() => location.hash), '#situation=outage');
  });

  test('a double click on Remove removes one host, which Undo brings back', async (t) => {
    const page = await site.open(t, '#situation=mixed');
    await choose(page, 'Hosts');
    const all = await hostsOf(page);
    await page.getByRole('button', { name: 'Remove this host' }).first().dblclick({ delay: 50 });
    assert.deepEqual(await hostsOf(page), all.slice(1));
    await page.getByRole('button', { name: 'Undo' }).click();
    assert.deepEqual(await hostsOf(page), all);
  });

  test('names and numbers are taken as people type them', async (t) => {
    const page = await site.open(t, '#situation=flaky');
    await field(page, 'First backoff').fill('1,000');
    await field(page, 'Backoff factor').fill('1,5');
    await choose(page, 'Hosts');
    await field(page, 'Pages').fill('3');
    await field(page, 'Latency').fill('1 000');
    for (const [typed, host] of [
      ['Shop.Example.COM.', 'shop.example.com'],
      ['localhost:3000', 'localhost:3000'],
      ['a.b.c.d.bücher.example', 'a.b.c.d.xn--bcher-kva.example'],
      ['https://my_shop.example/', 'my_shop.example'],
      ['[::1]', '[::1]'],
    ]) {
      await field(page, 'Name').fill(typed);
      assert.equal((await totals(page)).forbear.pages, 3);
      assert.ok((await page.locator('.host-row h2').textContent()).startsWith(`${host} `));
    }
    assert.match(await page.locator('pre').textContent(), /baseMs: 1000, factor: 1\.5/);
    await field(page, 'Name').fill('shop.example/page');
    assert.match(await problemOf(page, 'Name'), /Enter a host name/);
  });

  test('patience is learned until it is given a figure, and again at the end of its slider', async (t) => {
    const page = await site.open(t, '#situation=outage');
    const policy = async () => {
      await totals(page);
      return /const policy = (.*);/.exec(await page.locator('pre').textContent())[1];
    };
    assert.equal(await field(page, 'Patience').inputValue(), '');
    await field(page, 'Patience').fill('900000');
    assert.equal(await policy(), '{ patienceMs: 900000 }');
    await page.getByRole('slider', { name: 'Patience, slider' }).press('End');
    assert.equal(await policy(), '{}');
  });

  test('the second pass has its name, and a dropped page its reason, though it was never sent', async (t) => {
    const page = await site.open(t, '#situation=outage&patienceMs=3000');
    const { forbear } = await totals(page);
    assert.match(await page.locator('.forbear .lane').textContent(), /Second pass/);
    const dropped = await page.locator('.forbear').getByRole('list', { name: 'Dropped pages' }).textContent();
    assert.match(dropped, new RegExp(`^${240 - forbear.pages} dropped.*breaker_open.*stayed down`));
    await page.getByRole('slider', { name: 'forbear: attempts' }).press('End');
    assert.match(
      await page.getByRole('region', { name: 'Selected attempt' }).textContent(),
      /second pass.*was dropped/,
    );
  });

  for (const viewport of [
    { width: 320, height: 568 },
    { width: 1280, height: 600 },
  ]) {
    test(`at ${viewport.width} px everything fits, and the result of a change is on the screen`, async (t) => {
      const page = await site.open(t, '#situation=ban', { viewport, hasTouch: viewport.width < 400 });
      const overflowing = () =>
        page.evaluate(() =>
          [...document.querySelectorAll('html, .top, .card, .score, .segmented, .situations label, .dock, .tally')]
            .filter((each) => each.scrollWidth > each.clientWidth + 1)
            .map((each) => each.className || each.tagName),
        );
      await field(page, 'Patience').fill('5000');
      await page.getByRole('button', { name: 'Reset to the preset' }).evaluate((it) => it.scrollIntoView());
      const { forbear } = await totals(page);
      const tally = page.locator('.tally[data-needed="true"]');
      assert.match(await tally.textContent(), new RegExp(`forbear ${forbear.pages} pages`));
      const { y, height } = await tally.boundingBox();
      assert.ok(y >= 0 && y + height <= viewport.height);
      assert.deepEqual(await overflowing(), []);
      for (const view of ['Hosts', 'Check a response']) {
        await choose(page, view);
        assert.deepEqual(await overflowing(), []);
      }
    });
  }
});
