import { chromium } from 'playwright-core';
import { program } from '../../js/support/needs.mjs';
import { tempFolder } from '../../js/support/packed.mjs';

const { path, skip } = program('chromium', 'apt-get install chromium');

export const noChromium = skip;

/** Chromium with a profile of its own. No name resolves in it, so it reaches loopback only. */
export function launch({ extensions = [], profile = tempFolder('profile') } = {}) {
  return chromium.launchPersistentContext(profile, {
    executablePath: path,
    ignoreDefaultArgs: ['--disable-extensions'],
    args: [
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ...(extensions.length > 0 ? [`--load-extension=${extensions.join(',')}`] : []),
    ],
  });
}
