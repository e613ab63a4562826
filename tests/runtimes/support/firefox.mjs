// Firefox with extensions, driven through geckodriver by plain WebDriver.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { missing, program } from '../../js/support/needs.mjs';
import { tempFolder } from '../../js/support/packed.mjs';
import { until } from '../../js/support/until.mjs';

const HOW = 'put firefox and geckodriver on the PATH, or name a conda prefix that has both in FORBEAR_FIREFOX';

/** conda-forge's build needs the libraries beside it, which must not reach other programs. */
function find(prefix) {
  if (!prefix) {
    const [firefox, driver] = [program('firefox', HOW), program('geckodriver', HOW)];
    return { driver: driver.path, skip: firefox.skip || driver.skip };
  }
  const [binary, driver] = [join(prefix, 'bin/FirefoxApp/firefox'), join(prefix, 'bin/geckodriver')];
  const skip = existsSync(binary) && existsSync(driver) ? false : missing(`${prefix} has no Firefox: ${HOW}`);
  return { binary, driver, env: { LD_LIBRARY_PATH: join(prefix, 'lib') }, skip };
}

const firefox = find(process.env.FORBEAR_FIREFOX);
export const noFirefox = firefox.skip;

const idOf = (folder) => JSON.parse(readFileSync(join(folder, 'manifest.json'))).browser_specific_settings.gecko.id;

async function startDriver() {
  const args = ['--host=127.0.0.1', '--port=0', '--websocket-port=0', '--allow-system-access'];
  const env = { ...process.env, ...firefox.env, HOME: tempFolder('home'), TMPDIR: tempFolder('firefox') };
  const driver = spawn(firefox.driver, args, { env, stdio: ['ignore', 'pipe', 'ignore'] });
  let output = '';
  driver.stdout.on('data', (chunk) => {
    output += chunk;
  });
  const [, address] = await until(() => /Listening on (\S+)\n/.exec(output));
  async function call(method, path, body) {
    const response = await fetch(`http://${address}${path}`, {
      method,
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }
  return { call, stop: () => driver.kill() };
}

/** No name resolves in this browser, so it reaches loopback only. */
export async function launchFirefox(folders) {
  const uuids = Object.fromEntries(folders.map((folder) => [idOf(folder), randomUUID()]));
  const prefs = {
    'extensions.webextensions.uuids': JSON.stringify(uuids),
    'network.dns.disabled': true,
    'network.proxy.type': 0,
    'network.connectivity-service.enabled': false,
  };
  const options = { binary: firefox.binary, args: ['-headless'], prefs };
  const driver = await startDriver();
  const capabilities = { alwaysMatch: { 'moz:firefoxOptions': options, timeouts: { script: 60_000 } } };
  const { sessionId } = await driver.call('POST', '/session', { capabilities }).catch((error) => {
    driver.stop();
    throw error;
  });
  const post = (path, body) => driver.call('POST', `/session/${sessionId}${path}`, body);

  // A session has one current window, so commands take turns.
  let turn = Promise.resolve();
  const inTurn = (work) => {
    const done = turn.then(work);
    turn = done.catch(() => {});
    return done;
  };
  const execute = (fn, argument) =>
    post('/execute/sync', { script: `return (${fn})(arguments[0])`, args: [argument ?? null] });

  async function openTab(url) {
    const { handle } = await post('/window/new', { type: 'tab' });
    await post('/window', { handle });
    await post('/url', { url });
    return (fn, argument) => inTurn(() => post('/window', { handle }).then(() => execute(fn, argument)));
  }

  async function stopBackground(id) {
    await post('/moz/context', { context: 'chrome' });
    try {
      await execute(
        (each) => WebExtensionPolicy.getByID(each).extension.terminateBackground({ disableResetIdleForTest: true }),
        id,
      );
    } finally {
      await post('/moz/context', { context: 'content' });
    }
  }

  return {
    /** Installs the extension, and opens its popup in a tab. */
    open: (folder) =>
      inTurn(async () => {
        const id = await post('/moz/addon/install', { path: folder, temporary: true });
        const evaluate = await openTab(`moz-extension://${uuids[id]}/popup.html`);
        return { evaluate, stopWorker: () => inTurn(() => stopBackground(id)) };
      }),
    visit: (url) => inTurn(() => openTab(url)),
    close: () => driver.call('DELETE', `/session/${sessionId}`).finally(driver.stop),
  };
}
