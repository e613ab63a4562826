import { createFetch } from 'forbear';
import { scriptedTransport, virtualClock } from 'forbear/testing';
import { probe } from './probe.mjs';

export default {
  async fetch(request) {
    if (new URL(request.url).pathname === '/virtual') {
      const clock = virtualClock();
      return clock.run(
        createFetch({ clock, transport: scriptedTransport([503, 201], { clock }) })('https://a.example/'),
      );
    }
    return Response.json(await probe(await request.json()));
  },
};
