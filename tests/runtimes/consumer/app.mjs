// What a bundler is given: every entry that a browser can use.
import { createFetch, detectBlock } from 'forbear';
import { extensionStore } from 'forbear/extension';
import { scriptedTransport, virtualClock } from 'forbear/testing';

const clock = virtualClock();
const fetch = createFetch({ clock, transport: scriptedTransport([503, 'block'], { clock }), patienceMs: 0 });
globalThis.outcome = clock.run(fetch('https://a.example/')).catch(async (error) => ({
  error: error.name,
  isBlock: detectBlock({ body: await error.response.text() }) !== null,
  store: typeof extensionStore,
}));
