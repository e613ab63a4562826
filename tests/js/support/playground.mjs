// Chromium, driven with the playground's own tools.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, launchOptions } from './chromium.mjs';
import { missing, ROOT } from './needs.mjs';

export const WWW = join(ROOT, 'www');

const installed = existsSync(join(WWW, 'node_modules'));

/** The `skip` option of a test that needs the browser. */
export const skip = chromium.skip || (!installed && missing('www/ is not installed: run `npm ci --prefix www`'));

/** Imports one of the packages of www/. */
export const wwwPackage = (name) => import(pathToFileURL(createRequire(join(WWW, '/')).resolve(name)));

export async function launchChromium() {
  const { default: playwright } = await wwwPackage('playwright-core');
  return playwright.chromium.launch(launchOptions());
}
