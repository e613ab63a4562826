import { describe } from '../engine/convert.js';
import type { QueueOptions } from '../engine/queue.js';
import { unlessAborted } from './abort.js';
import type { Sent } from './caller.js';
import { type Cookies, Jars } from './cookies.js';
import { Credentials } from './credentials.js';
import { type Exchange, type ExchangeSettings, type Expect, exchange } from './exchange.js';
import { type Login, Logins } from './logins.js';
import type { Outgoing } from './request.js';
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
  /** `true` keeps a jar for each identity, in memory. Or give a jar, or a function of the identity that gives one. */
  cookies?: Cookies;
  /** For each host, written as in `hosts`: a function that signs in. A 401 or a redirect to a sign-in page calls it. */
  logins?: Record<string, Login>;
}

interface SendSettings extends Omit<ExchangeSettings, 'session' | 'transport'> {
  /** Makes the first request anew, for an attempt that fetches the rest of a body. */
  afresh?(): Outgoing | Promise<Outgoing>;
  /** It is a request of a login function. */
  signsIn?: boolean;
}

/** A number for each list of proxies, so that the drivers that share one on an engine share what is known of it. */
const proxyLists = new WeakMap<object, number>();
let listed = 0;

function proxyOptions(proxyNames: readonly string[] | undefined): QueueOptions {
  if (!proxyNames) return {};
  if (!proxyLists.has(proxyNames)) proxyLists.set(proxyNames, ++listed);
  return { proxies: proxyNames.length, proxyList: proxyLists.get(proxyNames), proxyNames };
}

const OWN_OPTIONS = ['transport', 'expect', 'deadlineMs', 'readAheadBytes', 'cookies', 'logins'];

function checkSize(name: string, value: unknown): void {
  if (value !== undefined && !(typeof value === 'number' && value >= 0)) {
    throw new TypeError(`${name} must be a number, 0 or more, not ${describe(value)}`);
  }
}

/** A session that makes its own HTTP requests: what `createFetch` and `crawl` have in common. */
export class Client {
  readonly session: Session;
  readonly deadlineMs: number | undefined;
  readonly logins: Logins;
  /** What its options mean to the queue. */
  readonly queueOptions: QueueOptions;
  readonly #credentials: Credentials;
  readonly #settings: Pick<ExchangeSettings, 'transport' | 'expect' | 'readAheadBytes' | 'keepsArchives'>;

  constructor(options: FetchOptions, setup: Partial<SessionSetup> = {}) {
    if (typeof options !== 'object' || options === null)
      throw new TypeError(`the options must be an object, not ${describe(options)}`);
    const { transport, expect, deadlineMs, readAheadBytes, cookies, logins, ...rest } = options;
    checkFunctions({ transport, expect });
    checkSize('deadlineMs', deadlineMs);
    checkSize('readAheadBytes', readAheadBytes);
    const others = [...(setup.others ?? []), ...OWN_OPTIONS];
    this.session = new Session({ ...rest, clock: agreedClock(rest.clock, transport) }, { ...setup, others });
    this.deadlineMs = deadlineMs;
    const jars = Jars.of(cookies);
    this.logins = new Logins(logins, this.session, !!cookies);
    this.#credentials = new Credentials(jars, this.logins);
    this.queueOptions = { deadlineMs, logins: this.logins.patterns, ...proxyOptions(transport?.capabilities?.proxies) };
    this.#settings = { transport, expect, readAheadBytes, keepsArchives: setup.crawling };

    if (isGuarded(this.session.engine) && !transport?.capabilities?.guard) {
      throw new TypeError(
        "guard.publicOnly needs a transport that checks each address it dials: use nodeTransport() from 'forbear/node', on Node and with no proxy",
      );
    }
  }

  get transport(): Transport | undefined {
    return this.#settings.transport;
  }

  /** Makes one attempt of the job whose first request is `first`. It rejects with the signal's reason, or a jar's error. */
  send(first: Outgoing, sent: Sent, { afresh, signsIn, ...own }: SendSettings): Promise<Exchange> {
    const { expect } = this.#settings;
    const settings = { session: this.session, ...this.#settings, ...own, expect: own.expect ?? expect };
    const resend: Resend = async (next, signal) => {
      const rest = { ...settings, signal, expect: undefined, readAheadBytes: 0, isRest: true };
      const request = afresh ? await unlessAborted(signal, afresh()) : first;
      return this.#credentials.send(request, next, signsIn, (hop) => exchange(hop, next, rest));
    };
    return this.#credentials.send(first, sent, signsIn, (hop) => {
      // The jar may have taken its time.
      own.signal?.throwIfAborted();
      return exchange(hop, sent, settings, resend);
    });
  }
}
