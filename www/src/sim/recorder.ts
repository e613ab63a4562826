import { type SimulatedRequest, simulatedHosts, virtualClock } from 'forbear/testing';
import type { Attempt, AttemptKind, Run, World } from './world';

type Seen = Pick<Attempt, 'attempt' | 'outcome' | 'action' | 'reason' | 'waitMs'>;

function kindOf({ answer, refused }: SimulatedRequest, outcome: Attempt['outcome']): AttemptKind {
  if (answer === 'block' || answer === 'quiet_block') return 'block';
  if (refused) return 'refused';
  return outcome === 200 ? 'page' : 'error';
}

/** A fresh copy of the world, and the record of one client's run through it. */
export class Recorder {
  readonly clock = virtualClock();
  readonly transport;
  readonly run: Run = { attempts: [], spans: [], rates: [], totals: { pages: 0, junk: 0, requests: 0, ms: 0 } };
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
      page: Number(url.split('/').at(-1)),
      start: request.at - this.#start,
      end: this.elapsed,
      kind: kindOf(request, seen.outcome),
      effects: [],
    });
  }

  /** Counts a body that the client kept. A real page names its URL. */
  keep(url: string, body: string): void {
    this.run.totals[body.includes(url) ? 'pages' : 'junk'] += 1;
  }

  async finish(work: Promise<unknown>): Promise<Run> {
    await this.clock.run(work);
    Object.assign(this.run.totals, { requests: this.transport.requests.length, ms: this.elapsed });
    for (const span of this.run.spans) span.end = Math.min(span.end, this.elapsed);
    return this.run;
  }
}
