import { type SimulatedRequest, simulatedHosts, virtualClock } from 'forbear/testing';
import type { Attempt, AttemptKind, Run, World } from './world';

type Seen = Pick<Attempt, 'attempt' | 'outcome' | 'action' | 'reason' | 'waitMs'>;

function kindOf({ answer, refused }: SimulatedRequest, outcome: Attempt['outcome']): AttemptKind {
  if (answer === 'block' || answer === 'quiet_block') return 'block';
  if (refused) return 'refused';
  return outcome === 200 ? 'page' : 'error';
}

export const pageOf = (url: string): number => Number(url.split('/').at(-1));

/** A fresh copy of the world, and the record of one client's run through it. */
export class Recorder {
  readonly clock = virtualClock();
  readonly transport;
  readonly run: Run = {
    drops: [],
    attempts: [],
    spans: [],
    rates: [],
    totals: { pages: 0, junk: 0, requests: 0, ms: 0 },
  };
  /** The URLs that have failed and not been got since, with the latest reason. */
  readonly #failed = new Map<string, string>();
  readonly #start = this.clock.now();

  constructor({ hosts, seed }: World) {
    this.transport = simulatedHosts(hosts, { clock: this.clock, seed });
  }

  get elapsed(): number {
    return this.clock.now() - this.#start;
  }

  /** Notes the attempt on `url` that has just ended. */
  attempt(url: string, seen: Seen): void {
    const request = this.transport.requests.findLast((request) => request.url === url);
    if (!request) return;
    this.run.attempts.push({
      ...seen,
      host: request.host,
      page: pageOf(url),
      isSecondPass: this.#failed.has(url),
      start: request.at - this.#start,
      end: this.elapsed,
      kind: kindOf(request, seen.outcome),
      effects: [],
    });
  }

  fail(url: string, reason: string): void {
    this.#failed.set(url, reason);
  }

  /** Counts a body that the client kept. A real page names its URL. */
  keep(url: string, body: string): void {
    this.#failed.delete(url);
    this.run.totals[body.includes(url) ? 'pages' : 'junk'] += 1;
  }

  async finish(work: Promise<unknown>): Promise<Run> {
    await this.clock.run(work);
    Object.assign(this.run.totals, { requests: this.transport.requests.length, ms: this.elapsed });
    for (const span of this.run.spans) span.end = Math.min(span.end, this.elapsed);
    this.run.drops = [...this.#failed].map(([url, reason]) => ({ host: new URL(url).host, page: pageOf(url), reason }));
    const again = this.run.attempts.filter(({ isSecondPass }) => isSecondPass);
    for (const host of new Set(again.map(({ host }) => host))) {
      const own = again.filter((attempt) => attempt.host === host);
      const start = own.reduce((least, { start }) => Math.min(least, start), this.elapsed);
      this.run.spans.push({ host, kind: 'second', start, end: own.at(-1)?.end ?? start });
    }
    return this.run;
  }
}
