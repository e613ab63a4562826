// Builds extensions on the packed package, and drives them in Chromium.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { tempFolder } from '../../js/support/packed.mjs';
import { until } from '../../js/support/until.mjs';
import { recipe } from './docs.mjs';

const bundles = new Map();

/** An extension with the documented manifest. Its blank page has `forbear` and `forbear/extension` in `forbear`. */
export async function buildExtension(project, worker, edit = () => {}) {
  const folder = tempFolder('extension');
  const manifest = JSON.parse(recipe('extension.md', 'The manifest', 'http://127.0.0.1'));
  edit(manifest);
  writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
  writeFileSync(join(folder, 'popup.html'), '<!doctype html><script src="page.js"></script>');
  const bundle = async (contents, name, options) => {
    const key = `${project} ${name} ${contents}`;
    if (!bundles.has(key))
      bundles.set(key, build({ stdin: { contents, resolveDir: project }, bundle: true, write: false, ...options }));
    writeFileSync(join(folder, name), (await bundles.get(key)).outputFiles[0].contents);
  };
  await bundle(worker, 'worker.js', { format: 'esm' });
  await bundle("export * from 'forbear'; export * from 'forbear/extension';", 'page.js', { globalName: 'forbear' });
  return folder;
}

/** Chromium names an unpacked extension after its folder. */
function originOf(folder) {
  const digits = [...createHash('sha256').update(folder).digest('hex').slice(0, 32)];
  return `chrome-extension://${digits.map((digit) => 'abcdefghijklmnop'[Number.parseInt(digit, 16)]).join('')}`;
}

/** Opens the extension's popup in a tab, once its worker is installed. */
export async function openPopup(browser, folder) {
  const origin = originOf(folder);
  const page = await browser.newPage();
  await until(() => page.goto(`${origin}/popup.html`).catch(() => false));
  const devtools = await browser.newCDPSession(page);
  let worker;
  devtools.on('ServiceWorker.workerVersionUpdated', ({ versions }) => {
    worker = versions.findLast(({ scriptURL }) => scriptURL.startsWith(origin)) ?? worker;
  });
  await devtools.send('ServiceWorker.enable');
  await until(() => worker?.status === 'activated');

  const isStopped = () => worker.runningStatus === 'stopped';
  return {
    page,
    isStopped,
    alarms: () => page.evaluate(() => chrome.alarms.getAll()),
    /** As the browser does it: with no warning. */
    async stopWorker() {
      await devtools.send('ServiceWorker.stopWorker', { versionId: worker.versionId });
      await until(isStopped);
    },
    /** Brings the alarm forward to now, which only an unpacked extension may do. It fails if there is none. */
    ringAlarm: () =>
      page.evaluate(async () => {
        const [{ name, periodInMinutes }] = await chrome.alarms.getAll();
        await chrome.alarms.create(name, { when: Date.now(), periodInMinutes });
      }),
  };
}

/** For `page.evaluate`: the rows of one of a store's tables. */
export async function readTable([store, table]) {
  const result = (request) =>
    new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
  const database = await result(indexedDB.open(`forbear:${store}`));
  return result(database.transaction(table).objectStore(table).getAll());
}
