import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { launchChromium } from '../support/playground.mjs';

/** `longCrawl(options)`, bundled and run in a page. */
export async function longCrawlInChromium(options) {
  const entryPoints = [fileURLToPath(new URL('long-crawl.mjs', import.meta.url))];
  const { outputFiles } = await build({ entryPoints, bundle: true, globalName: 'bundle', write: false });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ content: outputFiles[0].text });
    return await page.evaluate((options) => globalThis.bundle.longCrawl(options), options);
  } finally {
    await browser.close();
  }
}
