// The system's Chromium, and how every test launches it. Each folder of tests brings its own Playwright or Puppeteer.
import { program } from './needs.mjs';

export const chromium = program('chromium', 'apt-get install chromium');

/** For either library. No name resolves in this browser, so it reaches loopback only. */
export const launchOptions = (...args) => ({
  executablePath: chromium.path,
  args: [
    '--no-sandbox',
    '--disable-gpu',
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ...args,
  ],
});
