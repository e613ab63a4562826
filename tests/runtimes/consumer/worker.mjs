import { createFetch, Engine } from 'forbear';
import { scriptedTransport, virtualClock } from 'forbear/testing';
import { probe } from './probe.mjs';

// At global scope, where Workers allow no randomness, no timers and no I/O.
const engine = new Engine({ pace: { concurrency: 1 } });

export default {
  async fetch(request) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === '/shared') return createFetch({ engine })(searchParams.get('url'));
    if (pathname === '/virtual') {
      const clock = virtualClock();
      return clock.run(createFetch({ clock, transport: scriptedTransport([503, 201], { clock }) })('https://a.example/'));
    }
    return Response.json(await probe(await request.json()));
  },
};
