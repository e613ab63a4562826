import { describe } from '../engine/convert.js';
import { TimeoutError } from '../errors.js';
import type { Decision, Job } from '../types.js';
import { onAbort } from './abort.js';
import type { AttemptEvent } from './events.js';
import { type Exchange, type ExchangeSettings, type Expect, exchange } from './exchange.js';
import { type Driver, type Ending, pursue } from './pursue.js';
import { nextHop, type Outgoing } from './request.js';
import { Scheduler } from './scheduler.js';
import { checkFunctions, type DriverOptions, isGuarded, type Sent, Session, type SessionSetup } from './session.js';
import type { Transport } from './transport.js';

export const READ_AHEAD_BYTES = 8 << 20;

/** The options of `createFetch`, which `crawl` takes too. */
export interface FetchOptions extends DriverOptions {
  /** Any fetch-shaped function. Default: the runtime's `fetch`, looked up for each request. */
  transport?: Transport;
  /** Your own check of each 2xx response. It fails by returning `false` or a string that says why, or by throwing. */
  expect?: Expect;
  /** A limit for the whole of one request, with its waits and retries, until its response is given. Default: none. */
  deadlineMs?: number;
  /** A body up to this size is read before it is given, so that a cut is retried. Default: 8 MiB. */
  readAheadBytes?: number;
}

/** What one request adds. */
export interface Call {
  signal?: AbortSignal | null;
  expect?: Expect;
  tookEffect?(): boolean | Promise<boolean>;
  key?: string;
  attempts?: AttemptEvent[];
  /** Awaited before each request goes out. */
  beforeSend?(sent: Sent): void | Promise<void>;
  onSignal?: ExchangeSettings['onSignal'];
  mustEnd?: ExchangeSettings['mustEnd'];
  onDecision?(decision: Decision, tried: Exchange): void;
  /** Hears of the request for each hop of a redirect. */
  onHop?(request: Outgoing): void;
}

function checkSize(name: string, value: unknown): void {
  if (value !== undefined && !(typeof value === 'number' && value >= 0)) {
    throw new TypeError(`${name} must be a number, 0 or more, not ${describe(value)}`);
  }
}

/** HTTP requests under the engine: what `createFetch` and `crawl` have in common. */
export class Client implements Driver {
  readonly session: Session;
  readonly scheduler: Scheduler;
  readonly #transport: Transport | undefined;
  readonly #expect: Expect | undefined;
  readonly #deadlineMs: number | undefined;
  readonly #readAheadBytes: number;

  constructor(options: FetchOptions, setup: Partial<SessionSetup> & { slots?: number } = {}) {
    if (typeof options !== 'object' || options === null)
      throw new TypeError(`the options must be an object, not ${describe(options)}`);
    const { transport, expect, deadlineMs, readAheadBytes = READ_AHEAD_BYTES, ...rest } = options;
    checkFunctions({ transport, expect });
    checkSize('deadlineMs', deadlineMs);
    checkSize('readAheadBytes', readAheadBytes);
    const others = [...(setup.others ?? []), 'transport', 'expect', 'deadlineMs', 'readAheadBytes'];
    this.session = new Session(rest, { ...setup, others });
    this.scheduler = new Scheduler(this.session, setup.slots);
    this.#transport = transport;
    this.#expect = expect;
    this.#deadlineMs = deadlineMs;
    this.#readAheadBytes = readAheadBytes;

    if (isGuarded(this.session.engine) && !transport?.capabilities?.guard) {
      throw new TypeError(
        "guard.publicOnly needs a transport that checks each address it dials: use nodeTransport() from 'forbear/node', on Node and with no proxy",
      );
    }
  }

  /** Runs a job to its end. It rejects only with the signal's reason, at the deadline, or with a hook's error. */
  async run(request: Outgoing, job: Job, call: Call, first?: Sent): Promise<Ending<Exchange>> {
    const ms = this.#deadlineMs;
    if (ms === undefined) return this.#pursue(request, job, call, undefined, first);
    const { clock } = this.session;
    const controller = new AbortController();
    if (call.signal?.aborted) controller.abort(call.signal.reason);
    const unwatch = onAbort(call.signal, () => controller.abort(call.signal?.reason));
    const stopTimer = clock.setTimer(ms, () => controller.abort(new TimeoutError('deadline', ms)));
    let ending: Ending<Exchange> | undefined;
    try {
      ending = await this.#pursue(request, job, { ...call, signal: controller.signal }, clock.now() + ms, first);
      return ending;
    } finally {
      stopTimer();
      // The caller's signal can still abort a body that is streaming.
      if (ending?.last?.tried.whenClosed) ending.last.tried.whenClosed(unwatch);
      else unwatch();
    }
  }

  #pursue(
    firstRequest: Outgoing,
    job: Job,
    call: Call,
    deadlineAt: number | undefined,
    first?: Sent,
  ): Promise<Ending<Exchange>> {
    const { engine, clock } = this.session;
    const { signal, expect = this.#expect } = call;
    let request = firstRequest;
    let hops = job.hops;
    const moveTo = (next: Job): void => {
      request = nextHop(request, next, engine.policyFor(request.url).guard.secretHeaders);
      hops = next.hops;
      call.onHop?.(request);
    };
    const attempt = async (sent: Sent): Promise<Exchange> => {
      if (call.beforeSend) {
        await call.beforeSend(sent);
        signal?.throwIfAborted();
      }
      const { guard } = engine.policyFor(request.url);
      return exchange(request, sent, {
        clock,
        transport: this.#transport,
        guard,
        readAheadBytes: this.#readAheadBytes,
        expect,
        signal,
        onSignal: call.onSignal,
        mustEnd: call.mustEnd,
      });
    };
    const follow = (next: Job): boolean => {
      if (request.rest.redirect === 'manual') return false;
      if (request.rest.redirect === 'error')
        throw new TypeError(`${request.url} redirects, and the redirect mode is "error"`);
      moveTo(next);
      return true;
    };
    const onDecision = (decision: Decision, tried: Exchange): void => {
      call.onDecision?.(decision, tried);
      // A job that was redirected to a block page starts over from its first URL.
      if (hops && !decision.job.hops) moveTo(decision.job);
    };
    return pursue(this, job, { ...call, attempt, follow, onDecision, deadlineAt }, first);
  }
}
