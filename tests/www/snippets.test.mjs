// Every snippet that the playground offers, run in a project that has installed the tarball.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { skip as noStandIn, startStandIn } from '../js/support/examples.mjs';
import { projectWithPackage, tarball } from '../js/support/packed.mjs';
import { skip } from '../js/support/playground.mjs';
import { choose, startSite, totals } from './site.mjs';

test('the snippets run, for each preset and situation', { skip: skip || noStandIn }, async (t) => {
  const [site, standIn] = await Promise.all([startSite(), startStandIn()]);
  const project = projectWithPackage();
  const page = await site.open(t);
  t.after(() => Promise.all([site.close(), standIn.close()]));
  const run = async (code) => {
    writeFileSync(join(project, 'crawl.mjs'), code);
    return (await standIn.run(join(project, 'crawl.mjs'))).stdout;
  };
  const shown = async () => {
    await totals(page);
    return page.locator('pre').textContent();
  };
  const radios = (name) => page.getByRole('radiogroup', { name }).getByRole('radio').all();
  await totals(page);
  assert.ok((await page.locator('.snippets .footnote').textContent()).includes(`/${basename(tarball())}`));

  const [tests, results] = [[], {}];
  for (const preset of await radios('Preset')) {
    await preset.check();
    await choose(page, 'Policy as code');
    assert.match(await run(await shown()), /^https:\/\/example\.com\/ .*Example Domain/);
    await choose(page, 'Unit test');
    for (const situation of await radios('Situation')) {
      await situation.dispatchEvent('click');
      tests.push(await shown());
      results[/^test\('(.*)'/m.exec(tests.at(-1))[1]] ??= await totals(page);
    }
  }
  const stdout = await run(tests.map((code, index) => (index ? code.replace(/^import .*/gm, '') : code)).join(''));
  assert.equal(new Set(tests).size, 32);
  assert.match(stdout, /pass 32\n/);

  const { 'Hourly quota': night, Ban: ban } = results;
  assert.match(night.plain.ms, /^7 h/);
  assert.ok(ban.forbear.pages === 400 && ban.plain.pages < 100, 'only the plain loop is banned');
});
