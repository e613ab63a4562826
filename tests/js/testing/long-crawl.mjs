// A crawl through every kind of trouble, for the test and the benchmark that run it in both Node and Chromium.
import { crawl } from 'forbear';
import { formatTrace, simulatedHosts, virtualClock } from 'forbear/testing';

export const HOSTS = {
  'hinted.example': { limit: { perSecond: 0.25, burst: 3, retryAfter: true } },
  'bare.example': {
    limit: { perSecond: 5, refuseWith: 503 },
    changes: [{ afterMs: 20_000, limit: { perSecond: 2, refuseWith: 503 } }],
  },
  'quota.example': { limit: { requests: 30, windowMs: 60_000, quotaHeaders: 'epoch', retryAfter: true } },
  'blocking.example': { limit: { perSecond: 2, burst: 40, refuseWith: 'block', penaltyMs: 30_000 } },
  'down.example': { outages: [{ afterMs: 1000, forMs: 240_000, with: 'refused' }] },
  'flaky.example': { faults: { 502: 0.05, reset: 0.03, cut: 0.02 } },
  'stalling.example': { faults: { stall: 0.02, stall_body: 0.01, drip: 0.01 } },
  'crowded.example': { overload: { capacity: 3, refuseAbove: 7 } },
  'patchy.example': { missing: 0.02 },
  'healthy.example': { latencyMs: 400 },
};

export async function longCrawl({ count, seed }) {
  const names = Object.keys(HOSTS);
  const urls = Array.from({ length: count }, (_, index) => `https://${names[index % names.length]}/${index}`);
  const clock = virtualClock();
  const transport = simulatedHosts(HOSTS, { clock, seed });
  const events = [];
  const [start, realStart] = [clock.now(), performance.now()];
  const onPage = (response) => response.text();
  const summary = await clock.run(
    crawl(urls, { clock, transport, seed, onPage, onEvent: (event) => events.push(event) }),
  );
  const [virtualMs, realMs] = [clock.now() - start, performance.now() - realStart];
  return { summary, requests: transport.tally().requests, virtualMs, realMs, trace: formatTrace(events) };
}
