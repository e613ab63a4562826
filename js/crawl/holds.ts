// Keeps back pages that may be a block with no wording, while a URL that was good is requested again.
import type { Outgoing } from '../driver/request.js';
import type { Decision, Job } from '../types.js';

/** One identity on one host. */
interface Lane {
  pages: { hold: number; settle(isReal: boolean): void }[];
  canary?: { job: Job; request: Outgoing };
  running: number;
  /** The engine has asked for the canary, and has not had its answer. */
  isAsked: boolean;
}

/** The held request's headers go along, unless they would reach another origin. */
function canaryRequest({ url }: Job, held: Outgoing): Outgoing {
  const headers = new Headers(new URL(url).origin === new URL(held.url).origin ? held.headers : undefined);
  headers.delete('content-type');
  return { url, method: 'GET', headers, body: undefined, once: false, rest: { redirect: 'manual' } };
}

export class Holds {
  readonly #lanes = new Map<string, Lane>();
  readonly #send: (job: Job, request: Outgoing) => Promise<void>;

  /** `send` runs a canary to its end, passes its decisions to `hear`, and never rejects. */
  constructor(send: (job: Job, request: Outgoing) => Promise<void>) {
    this.#send = send;
  }

  /** Acts on a decision. If that holds its page, returns a promise of whether the page proves real. */
  hear({ events, hold, job }: Decision, host: string, request: Outgoing): Promise<boolean> | undefined {
    if (events.length === 0 && !hold) return undefined;
    const key = `${host} ${job.identity ?? ''}`;
    const lane = this.#lanes.get(key) ?? { pages: [], running: 0, isAsked: false };
    this.#lanes.set(key, lane);
    for (const event of events) {
      if (event.type === 'hold_released' || event.type === 'hold_rejected') {
        lane.isAsked = false;
        for (const page of lane.pages) if (page.hold === event.hold) page.settle(event.type === 'hold_released');
        lane.pages = lane.pages.filter((page) => page.hold !== event.hold);
      } else if (event.type === 'canary_wanted') {
        lane.isAsked = true;
        lane.canary = { job: event.job, request: canaryRequest(event.job, request) };
        void this.#ask(key, lane);
      }
    }
    const verdict = hold ? new Promise<boolean>((settle) => lane.pages.push({ hold, settle })) : undefined;
    if (verdict && lane.running === 0) void this.#ask(key, lane);
    this.#forget(key, lane);
    return verdict;
  }

  async #ask(key: string, lane: Lane): Promise<void> {
    lane.running += 1;
    await (lane.canary && this.#send(lane.canary.job, lane.canary.request));
    lane.running -= 1;
    // With no answer the pages stay unproved, and are fetched again.
    if (lane.running === 0) for (const page of lane.pages.splice(0)) page.settle(false);
    this.#forget(key, lane);
  }

  #forget(key: string, lane: Lane): void {
    if (lane.running === 0 && !lane.isAsked && this.#lanes.get(key) === lane) this.#lanes.delete(key);
  }
}
