import { chromium as playwright } from 'playwright-core';
import { chromium, launchOptions } from '../../js/support/chromium.mjs';
import { tempFolder } from '../../js/support/packed.mjs';

export const noChromium = chromium.skip;

/** Chromium with a profile of its own, which extensions need. */
export function launch({ extensions = [], profile = tempFolder('profile') } = {}) {
  const loading = extensions.length > 0 ? [`--load-extension=${extensions.join(',')}`] : [];
  return playwright.launchPersistentContext(profile, {
    ...launchOptions(...loading),
    ignoreDefaultArgs: ['--disable-extensions'],
  });
}
