// Each bundler moves the code away from the package, with no plugin and no configuration, and the result runs.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { tempFolder } from '../js/support/packed.mjs';
import { launch, noChromium } from './support/chromium.mjs';
import { consumerProject, run } from './support/project.mjs';
import { reply, startSite } from './support/site.mjs';

const project = consumerProject();

/** Each writes one script into `out`. */
const BUNDLERS = {
  async esbuild(entry, out, target) {
    const options = { entryPoints: [entry], bundle: true, platform: target === 'node' ? 'node' : 'browser' };
    assert.deepEqual((await esbuild.build({ ...options, outfile: join(out, 'main.js') })).warnings, []);
  },
  async webpack(entry, out, target) {
    // Minifying takes long and shows nothing.
    const options = { mode: 'production', optimization: { minimize: false }, performance: false };
    const stats = await promisify(webpack)({ ...options, context: project, entry, target, output: { path: out } });
    assert.equal(stats.toString('errors-warnings'), 'webpack compiled successfully');
  },
};

describe('in a browser', { skip: noChromium }, () => {
  let browser;
  before(async () => {
    browser = await launch();
  });
  after(() => browser.close());

  async function assertRuns(url) {
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await page.goto(url, { timeout: 120_000 });
    const outcome = await page.evaluate(() => globalThis.outcome);
    assert.deepEqual(errors, []);
    assert.deepEqual(outcome, { error: 'BlockedError', isBlock: true, store: 'function' });
    await page.close();
  }

  async function serve(t, folder, headers) {
    const [script, ...others] = readdirSync(folder);
    assert.deepEqual(others, []);
    const site = await startSite({
      '/': [reply(200, '<script type="module" src="/app.js"></script>', headers)],
      '/app.js': [reply(200, readFileSync(join(folder, script)), { 'content-type': 'text/javascript' })],
    });
    t.after(site.close);
    return site.origin;
  }

  for (const [name, bundle] of Object.entries(BUNDLERS)) {
    test(name, async (t) => {
      const out = tempFolder(name);
      await bundle(join(project, 'app.mjs'), out, 'web');
      await assertRuns(await serve(t, out));
    });
  }

  test('vite build', async (t) => {
    await vite.build({ root: project, logLevel: 'error' });
    await assertRuns(await serve(t, join(project, 'dist', 'assets')));
  });

  test('vite dev', async (t) => {
    const server = createServer();
    const dev = await vite.createServer({
      root: project,
      logLevel: 'error',
      server: { middlewareMode: true, ws: { server } },
    });
    await once(server.on('request', dev.middlewares).listen(0, '127.0.0.1'), 'listening');
    t.after(async () => {
      await dev.close();
      server.close();
      server.closeAllConnections();
    });
    await assertRuns(`http://127.0.0.1:${server.address().port}/`);
  });

  test('a page that forbids wasm is told what to allow', async (t) => {
    const out = tempFolder('policy');
    await BUNDLERS.esbuild(join(project, 'app.mjs'), out, 'web');
    const origin = await serve(t, out, { 'content-security-policy': "script-src 'self'" });
    const page = await browser.newPage();
    const [error] = await Promise.all([page.waitForEvent('pageerror'), page.goto(origin)]);
    assert.match(error.message, /Add 'wasm-unsafe-eval' to script-src/);
  });
});

for (const [name, bundle] of Object.entries(BUNDLERS)) {
  test(`${name}, for a server`, async (t) => {
    const out = tempFolder(name);
    await bundle(join(project, 'server.mjs'), out, 'node');
    const site = await startSite({ '/': [reply(503), reply(200, 'page')] });
    t.after(site.close);
    assert.equal((await run(process.execPath, ['main.js', site.origin], out)).stdout, 'page 2\n');
  });
}
