import assert from 'node:assert/strict';
import { crawl } from 'forbear';
import { scriptedTransport, simulatedHosts, virtualClock } from 'forbear/testing';

export const urlsOn = (host, count) => Array.from({ length: count }, (_, index) => `https://${host}/${index}`);

/** A crawl in virtual time, on `script`, on simulated `hosts`, or on what `wrap(clock, transport)` makes of either. */
export function rig({ script, hosts, wrap = (_, transport) => transport, clock = virtualClock() }) {
  const server = script
    ? scriptedTransport(script, { clock, latencyMs: 50 })
    : simulatedHosts(hosts ?? { '*': {} }, { clock });
  const transport = wrap(clock, server);
  const startedAt = clock.now();
  return {
    clock,
    server,
    startedAt,
    sent: (part = '') => server.requests.filter(({ url }) => url.includes(part)),
    async run(urls, { onPage, ...options } = {}) {
      const [pages, failures, events] = [new Map(), new Map(), []];
      const summary = await clock.run(
        crawl(urls, {
          clock,
          transport,
          seed: 1,
          onEvent: (event) => events.push(event),
          onFailure: (failure) => failures.set(failure.url, failure),
          onProgress: ({ total, done, failed, pending }) =>
            assert.ok(pending >= 0 && total === done + failed + pending),
          async onPage(response, context) {
            const text = await response.text();
            await onPage?.(text, context, response);
            pages.set(context.url, { text, afterMs: clock.now() - startedAt });
          },
          ...options,
        }),
      );
      return { summary, pages, failures, events, elapsedMs: clock.now() - startedAt };
    },
  };
}

export const counts = (total, done, failed = 0, pending = 0) => ({ total, done, failed, pending });
