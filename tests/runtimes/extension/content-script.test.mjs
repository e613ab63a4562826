import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launch, noChromium } from '../support/chromium.mjs';
import { buildExtension, openPopup } from '../support/extension.mjs';
import { consumerProject } from '../support/project.mjs';
import { reply, startSite } from '../support/site.mjs';

const SCRIPT = `
  const say = (text) => (document.body.dataset[chrome.runtime?.id ? 'isolated' : 'main'] = text);
  try { new forbear.Engine(); say('works'); } catch (error) { say(error.message); }`;

test('a content script on a page that forbids wasm is told what to do', { skip: noChromium }, async (t) => {
  const folder = await buildExtension(consumerProject(), '', (manifest) => {
    const script = (world) => ({ matches: manifest.host_permissions, js: [`${world}.js`], world });
    manifest.content_scripts = [script('ISOLATED'), script('MAIN')];
  });
  // A file is injected once, so each world has its own.
  for (const world of ['ISOLATED', 'MAIN'])
    writeFileSync(join(folder, `${world}.js`), readFileSync(join(folder, 'page.js')) + SCRIPT);
  const site = await startSite({
    '/open': [reply(200, 'Page')],
    '/strict': [reply(200, 'Page', { 'content-security-policy': "script-src 'self'" })],
  });
  const browser = await launch({ extensions: [folder] });
  t.after(() => [site.close(), browser.close()].at(-1));
  const { page } = await openPopup(browser, folder);
  const said = async (path) => {
    await page.goto(site.origin + path);
    const body = page.locator('body[data-isolated][data-main]');
    return [await body.getAttribute('data-isolated'), await body.getAttribute('data-main')];
  };
  assert.deepEqual(await said('/open'), ['works', 'works']);
  for (const text of await said('/strict')) assert.match(text, /content script.*extension's worker/);
});
