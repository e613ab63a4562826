import { describe } from '../engine/convert.js';
import type { Sent } from './caller.js';
import { type Exchange, type ExchangeSettings, type Expect, exchange } from './exchange.js';
import { forAttempt, type Outgoing } from './request.js';
import type { Resend } from './rest.js';
import { checkFunctions, type DriverOptions, isGuarded, Session, type SessionSetup } from './session.js';
import { agreedClock } from './test-hooks.js';
import type { Transport } from './transport.js';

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

function checkSize(name: string, value: unknown): void {
  if (value !== undefined && !(typeof value === 'number' && value >= 0)) {
    throw new TypeError(`${name} must be a number, 0 or more, not ${describe(value)}`);
  }
}

/** A session that makes its own HTTP requests: what `createFetch` and `crawl` have in common. */
export class Client {
  readonly session: Session;
  readonly deadlineMs: number | undefined;
  readonly #settings: Pick<ExchangeSettings, 'transport' | 'expect' | 'readAheadBytes'>;

  constructor(options: FetchOptions, setup: Partial<SessionSetup> = {}) {
    if (typeof options !== 'object' || options === null)
      throw new TypeError(`the options must be an object, not ${describe(options)}`);
    const { transport, expect, deadlineMs, readAheadBytes, ...rest } = options;
    checkFunctions({ transport, expect });
    checkSize('deadlineMs', deadlineMs);
    checkSize('readAheadBytes', readAheadBytes);
    const others = [...(setup.others ?? []), 'transport', 'expect', 'deadlineMs', 'readAheadBytes'];
    this.session = new Session({ ...rest, clock: agreedClock(rest.clock, transport) }, { ...setup, others });
    this.deadlineMs = deadlineMs;
    this.#settings = { transport, expect, readAheadBytes };

    if (isGuarded(this.session.engine) && !transport?.capabilities?.guard) {
      throw new TypeError(
        "guard.publicOnly needs a transport that checks each address it dials: use nodeTransport() from 'forbear/node', on Node and with no proxy",
      );
    }
  }

  /** Makes one attempt of the job whose first request is `first`. It rejects only with the signal's reason. */
  send(first: Outgoing, sent: Sent, own: Omit<ExchangeSettings, 'session' | 'transport'>): Promise<Exchange> {
    const { transport, expect, readAheadBytes } = this.#settings;
    const settings = { session: this.session, transport, readAheadBytes, ...own, expect: own.expect ?? expect };
    const resend: Resend = (next, signal) =>
      exchange(forAttempt(first, next), next, {
        ...settings,
        signal,
        expect: undefined,
        readAheadBytes: 0,
        isRest: true,
      });
    return exchange(forAttempt(first, sent), sent, settings, resend);
  }
}
