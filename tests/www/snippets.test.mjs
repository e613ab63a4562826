// Every snippet that the playground offers, run in a project that has installed the tarball. They come from the
// playground's own modules, with no page to draw; playground.test.mjs runs those that are copied from a browser.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { skip, startStandIn } from '../js/support/examples.mjs';
import { projectWithPackage } from '../js/support/packed.mjs';
import { WWW } from '../js/support/playground.mjs';

const HOUR = 3_600_000;
const MODULES = ['model/code', 'model/policy', 'model/setup', 'model/situations', 'sim/plain-loop', 'sim/with-forbear'];

async function playgroundIn(project) {
  const contents = MODULES.map((name) => `export * from './src/${name}';`).join('');
  const outfile = join(project, 'playground.mjs');
  const options = { bundle: true, format: 'esm', external: ['forbear'], tsconfigRaw: {} };
  await build({ stdin: { contents, resolveDir: WWW }, outfile, ...options });
  return import(pathToFileURL(outfile));
}

test('the snippets run, for each preset and situation', { skip }, async (t) => {
  const project = projectWithPackage();
  const [www, standIn] = await Promise.all([playgroundIn(project), startStandIn()]);
  t.after(() => standIn.close());
  const run = async (code) => {
    writeFileSync(join(project, 'crawl.mjs'), code);
    return (await standIn.run(join(project, 'crawl.mjs'))).stdout;
  };

  const [tests, results] = [[], {}];
  for (const preset of Object.keys(www.PRESETS)) {
    const setup = { ...www.FIRST_SETUP, preset };
    assert.match(await run(www.policyCode(www.worldOf(setup))), /^https:\/\/example\.com\/ .*Example Domain/);
    for (const { id, title, hosts } of www.SITUATIONS) {
      const world = www.worldOf({ ...setup, hosts });
      const forbear = await www.runForbear(world);
      tests.push(www.testCode(world, forbear, title));
      results[id] ??= { world, forbear: forbear.totals };
    }
  }
  const stdout = await run(tests.map((code, index) => (index ? code.replace(/^import .*/gm, '') : code)).join(''));
  assert.equal(new Set(tests).size, 32);
  assert.match(stdout, /pass 32\n/);

  const { night, ban } = results;
  for (const each of [night, ban]) each.plain = (await www.runPlainLoop(each.world)).totals;
  assert.equal(night.forbear.pages, 800);
  assert.equal(Math.floor(night.plain.ms / HOUR), 7);
  assert.ok(ban.forbear.pages === 400 && ban.plain.pages < 100, 'only the plain loop is banned');
});
