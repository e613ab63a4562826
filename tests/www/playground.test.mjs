import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { ROOT } from '../js/support/needs.mjs';
import { skip } from '../js/support/playground.mjs';
import { scratch } from '../js/support/scratch.mjs';
import { choose, copy, field, problemOf, startSite, totals } from './site.mjs';

/** Runs `code` as a file in a project that has forbear installed. */
function runInProject(t, code) {
  const project = scratch(t);
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(ROOT, join(project, 'node_modules', 'forbear'), 'junction');
  writeFileSync(join(project, 'crawl.test.mjs'), code);
  const { NODE_TEST_CONTEXT: _, ...env } = process.env;
  return spawnSync(process.execPath, ['--test', '--test-reporter=tap'], { cwd: project, env, encoding: 'utf8' });
}

describe('the playground', { skip }, () => {
  let site;
  before(async () => {
    site = await startSite();
  });
  after(() => site?.close());

  test('each situation shows its trouble, and the copied test of it passes', async (t) => {
    const page = await site.open(t);
    const shown = (selector) => page.locator(`.lane ${selector}`).count();
    const situations = {
      'Rate limit': async ({ forbear, plain }) => {
        assert.ok(forbear.requests < plain.requests);
        assert.ok(await shown('[stroke="var(--learned)"] path'));
      },
      Outage: async ({ forbear, plain }) => {
        assert.ok(forbear.pages === 240 && plain.pages < 240);
        assert.ok(await shown('[fill="url(#breaker)"]'));
      },
      'Block page': async ({ forbear, plain }) => {
        assert.ok(forbear.pages === 300 && plain.junk > 0);
        assert.ok(await shown('[fill="url(#paused)"]'));
      },
      Flaky: ({ forbear }) => assert.ok(forbear.pages === 200 && forbear.requests > 200),
      Stalls: ({ forbear }) => assert.ok(forbear.pages === 200 && forbear.requests > 200),
      'Mixed crawl': async ({ forbear, plain }) => {
        assert.ok(forbear.pages > plain.pages);
        assert.equal(await page.locator('.lane').count(), 8);
      },
    };
    await totals(page);
    await choose(page, 'Unit test');
    const tests = [];
    for (const [name, check] of Object.entries(situations)) {
      await choose(page, name);
      const found = await totals(page);
      assert.equal(found.forbear.junk, 0, name);
      await check(found);
      tests.push(await copy(page, /^(Copy test|Copied)/));
    }
    const [first, ...others] = tests;
    const { status, stdout } = runInProject(t, first + others.map((code) => code.replace(/^import .*/gm, '')).join(''));
    assert.equal(status, 0, stdout);
    assert.match(stdout, /# pass 6/);
    assert.notEqual(
      runInProject(t, first.replace('const policy = {}', "const policy = { preset: 'polite' }")).status,
      0,
    );
  });

  test('a moved control changes the run and the code, and a preset moves the controls', async (t) => {
    const page = await site.open(t, '#situation=flaky');
    const before = await totals(page);
    await page.getByRole('slider', { name: 'Attempts, slider' }).press('Home');
    const after = await totals(page);
    assert.ok(after.forbear.pages < before.forbear.pages);
    assert.deepEqual(after.plain, before.plain);
    assert.match(await copy(page, 'Copy policy'), /const policy = \{ retry: \{ attempts: 1 \} \};/);

    const { name, version } = JSON.parse(readFileSync(join(ROOT, 'package.json')));
    assert.ok((await page.locator('.snippets .footnote').textContent()).includes(`/${name}-${version}.tgz`));

    await choose(page, 'Polite');
    assert.equal(await field(page, 'Fastest rate').inputValue(), '2');
    await field(page, 'Fastest rate').fill('');
    await totals(page);
    assert.match(await page.locator('pre').textContent(), /preset: 'polite', pace: \{ perSecond: false \}/);
  });

  test('a bad value gets a message beside its field, until it is mended', async (t) => {
    const page = await site.open(t);
    await totals(page);
    for (const [value, message] of [
      ['0', /1 or more/],
      ['many', /number/],
      ['', /number/],
    ]) {
      await field(page, 'Attempts').fill(value);
      assert.match(await problemOf(page, 'Attempts'), message);
    }
    assert.ok(await page.getByRole('button', { name: 'Copy policy' }).isDisabled());
    await field(page, 'Attempts').fill('3');
    await choose(page, 'Hosts');
    await field(page, 'Pages').fill('1e9');
    assert.match(await problemOf(page, 'Pages'), /whole number from 1 to 1,000/);
    await field(page, 'Pages').fill('5');
    assert.equal((await totals(page)).forbear.pages, 5);
    assert.equal(await page.getByRole('alert').count(), 0);
  });

  test('a shared link brings back edited hosts and policy; a damaged one says so', async (t) => {
    const page = await site.open(t, '#situation=outage');
    await choose(page, 'Crawler');
    await field(page, 'Attempts').fill('2');
    await choose(page, 'Hosts');
    await field(page, 'Errors').fill('20');
    await field(page, 'Seed').fill('42');
    await page.getByRole('button', { name: 'Add a host' }).click();
    const shown = await totals(page);
    const link = await copy(page, 'Share');

    const other = await site.open(t, link);
    assert.deepEqual(await totals(other), shown);
    assert.equal(await field(other, 'Attempts').inputValue(), '2');
    assert.equal(await other.locator('.lane').count(), 4);

    await other.goto(link.slice(0, link.indexOf('latency')));
    assert.match(await other.getByRole('alert').textContent(), /link is damaged/);
  });

  test('a wordless block page is held back, not kept', async (t) => {
    const page = await site.open(t, '#situation=block');
    await choose(page, 'Hosts');
    await page.getByLabel('Refuses with').selectOption('Wordless block page');
    const { forbear, plain } = await totals(page);
    assert.ok(forbear.junk === 0 && plain.junk > 0);
    assert.match(await page.getByRole('region', { name: 'Selected attempt' }).textContent(), /Hold back/);
  });

  test('attempts are selected by keyboard and by pointer, on a dark phone that does not scroll sideways', async (t) => {
    const page = await site.open(t, '#situation=outage', {
      viewport: { width: 340, height: 700 },
      colorScheme: 'dark',
    });
    await totals(page);
    const inspector = page.getByRole('region', { name: 'Selected attempt' });
    assert.match(await inspector.textContent(), /503 Service Unavailable.*Breaker opened/);
    await page.getByRole('slider', { name: 'forbear: attempts' }).press('Home');
    assert.match(await inspector.textContent(), /attempt 1.*200 OK.*Accept.*Nothing is wrong/);

    const failure = page.locator('.plain .lane [fill="var(--error)"] path').first();
    await failure.click({ force: true });
    assert.match(await inspector.textContent(), /Plain retry loop.*503.*Retry in 500 ms/);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
  });

  test('a pasted response gets a verdict, and is never rendered', async (t) => {
    const page = await site.open(t);
    await choose(page, 'Check a response');
    const verdict = () => page.getByRole('region', { name: 'Verdict' }).textContent();
    const markup = '<img id="pasted" src="x" onerror="throw 1">';
    await field(page, 'Body').fill(`HTTP/2 403\ncf-mitigated: challenge\n\n<title>${markup}</title>${markup}`);
    assert.equal(await field(page, 'Status').inputValue(), '403');
    assert.match(await verdict(), /This is a block page.*cloudflare.*cf-mitigated/i);
    assert.equal(await page.locator('#pasted').count(), 0);

    const samples = {
      'Denial sent as 200': /This is a block page.*Paused/,
      Challenge: /This is a block page/,
      'Rate limit': /Retry in 3\d/,
      'Empty script shell': /This is junk.*script shell.*Playwright/,
      'Article about captchas': /Not a block page.*Accept/,
    };
    for (const [name, expected] of Object.entries(samples)) {
      await page.getByRole('button', { name }).click();
      assert.match(await verdict(), expected);
    }
    await field(page, 'Headers').fill('a: b\nno colon');
    assert.match(await problemOf(page, 'Headers'), /Line 2/);
  });
});
