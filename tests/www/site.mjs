// The built site, served on loopback and opened in Chromium.
import assert from 'node:assert/strict';
import { tempFolder } from '../js/support/packed.mjs';
import { launchChromium, WWW, wwwPackage } from '../js/support/playground.mjs';

export async function startSite() {
  const { build, preview } = await wwwPackage('vite');
  const outDir = tempFolder('www');
  const config = { root: WWW, logLevel: 'error', build: { outDir, emptyOutDir: true } };
  await build(config);
  const server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
  const [url] = server.resolvedUrls.local;
  const browser = await launchChromium();

  /** A page for the test `t`, which fails if the page throws, logs an error or asks for anything but the site. */
  async function open(t, address = '', options = {}) {
    const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'], ...options });
    const complaints = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
    page.on('request', (request) => request.url().startsWith(url) || complaints.push(request.url()));
    t.after(async () => {
      await page.close();
      assert.deepEqual(complaints, []);
    });
    await page.goto(new URL(address, url).href);
    return page;
  }

  async function close() {
    await browser.close();
    await server.close();
  }
  return { open, close };
}

/** The scoreboard, once it shows the current settings: `{ forbear: { pages, junk, requests, ms }, plain: { … } }`. */
export async function totals(page) {
  await page.locator('.results[data-current="true"] .cursor').waitFor();
  const cells = await page
    .locator('[data-total]')
    .evaluateAll((all) => all.map((cell) => [cell.dataset.total, cell.textContent]));
  const found = { forbear: {}, plain: {} };
  for (const [name, text] of cells) {
    const [client, key] = name.split('-');
    found[client][key] = key === 'ms' ? text : Number(text.replaceAll(',', ''));
  }
  return found;
}

export const choose = (page, name) => page.getByRole('radio', { name: new RegExp(`^${name}`) }).check();

export const field = (page, name) => page.getByRole('textbox', { name, exact: true });

/** Presses a copy button, and gives what it copied. */
export async function copy(page, name) {
  await page.getByRole('button', { name }).click();
  await page.getByRole('button', { name: 'Copied' }).first().waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** The message that is tied to a field. */
export async function problemOf(page, name) {
  const id = await field(page, name).and(page.locator('[aria-invalid]')).getAttribute('aria-describedby');
  return page.locator(`[id="${id}"]`).textContent();
}
