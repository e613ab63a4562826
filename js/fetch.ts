import { unlessAborted } from './driver/abort.js';
import { Calls, type Ending } from './driver/call.js';
import { Client, type FetchOptions } from './driver/client.js';
import { Download } from './driver/download.js';
import { type AttemptEvent, remember } from './driver/events.js';
import type { Exchange, Expect } from './driver/exchange.js';
import { checkIntegrity } from './driver/integrity.js';
import type { SignInFetch } from './driver/logins.js';
import { BENEATH, runtimeFetch } from './driver/open.js';
import { checkedHeaders, isRequest, outgoing } from './driver/request.js';
import { checkFunctions } from './driver/session.js';
import { describe } from './engine/convert.js';
import type { QueueOptions } from './engine/queue.js';
import type { Engine } from './engine.js';
import { BlockedError, GuardError, HostUnavailableError, InvalidContentError, JunkError } from './errors.js';

/** What one call can say beyond fetch's own options. */
export interface CallOptions {
  /** Whether sending it twice is harmless. Default: by its method, so not for POST and PATCH. */
  idempotent?: boolean;
  /** Asked when a request that is not idempotent may have gone through. If it says no, the request is sent again. */
  tookEffect?: () => boolean | Promise<boolean>;
  /** An opaque name for the proxy or account that sends it. Blocks and rate limits are kept apart for each. */
  identity?: string;
  /** Takes the place of the `expect` given to `createFetch`. */
  expect?: Expect;
}

export interface ForbearFetch {
  (input: string | URL | Request, init?: RequestInit & { forbear?: CallOptions }): Promise<Response>;
  readonly engine: Engine;
}

const NO_OPTIONS: CallOptions = {};

/** `path` is what comes before an option's name in a message. */
export function checkCall(options: CallOptions, path = 'forbear.'): CallOptions {
  if (typeof options !== 'object') throw new TypeError(`forbear must be an object, not ${describe(options)}`);
  const { idempotent, tookEffect, identity, expect, ...unknown } = options;
  for (const key in unknown)
    throw new TypeError(`${path}${key} is unknown: it takes idempotent, tookEffect, identity and expect`);
  checkFunctions({ [`${path}tookEffect`]: tookEffect, [`${path}expect`]: expect });
  if (idempotent !== undefined && typeof idempotent !== 'boolean') {
    throw new TypeError(`${path}idempotent must be true or false, not ${describe(idempotent)}`);
  }
  if (identity !== undefined && typeof identity !== 'string')
    throw new TypeError(`${path}identity must be a string, not ${describe(identity)}`);
  return options;
}

/** A call that has sent something ends with its last outcome, as it would in fetch. */
function conclude({ last, stop }: Ending<Exchange>, mode: RequestInit['redirect'], now: number): Response {
  const isManual = mode === 'manual';
  if (!last) {
    const { reason = 'invalid_url', host = '', notBefore = now } = stop?.type === 'fail' ? stop : {};
    throw new HostUnavailableError(reason, host, Math.max(0, notBefore - now));
  }
  const { tried, decision, event } = last;
  if (!tried.respond) throw tried.failure?.error;
  const isBodySpent = stop?.type === 'fail' && stop.reason === 'caller_error';
  if (decision.action === 'follow' && (mode === 'error' || isBodySpent)) {
    tried.discard?.();
    const why = mode === 'error' ? 'the redirect mode is "error"' : 'a streamed request body cannot be sent again';
    throw new TypeError(`${event.url} redirects, and ${why}`);
  }
  const response = tried.respond();
  const cause = decision.cause ?? decision.reason;
  const signIn = cause === 'login_required' ? event.outcome.block : undefined;
  const block = decision.events.find((each) => each.type === 'soft_block') ?? signIn;
  if (block && (response.ok || (cause === 'login_required' && !isManual))) {
    throw new BlockedError(cause, { kind: block.kind, vendor: block.vendor, evidence: block.evidence }, response);
  }
  if (cause === 'invalid_content') throw new InvalidContentError(event.outcome.invalid ?? '', response, tried.thrown);
  if (decision.junk && stop) throw new JunkError(cause === 'ok' ? 'junk_page' : cause, decision.junk, response);
  if (cause === 'redirect' && decision.action === 'give_up' && !isManual) {
    const problem =
      decision.reason === 'too_many_redirects'
        ? 'once more than guard.maxRedirects allows'
        : 'to something that is not an http or https URL';
    throw new GuardError(decision.reason, `${response.url} redirects ${problem}`, response);
  }
  return response;
}

/** A drop-in `fetch` that retries, paces and backs off as the engine decides, host by host. */
export function createFetch(options: FetchOptions = {}): ForbearFetch {
  const client = new Client(options);
  return fetchOn(client, callsOf(client));
}

/** A client's share of the queue, which signs in when that is asked for. */
export function callsOf(client: Client, options?: QueueOptions): Calls {
  const calls: Calls = new Calls(client.session, { ...client.queueOptions, ...options }, (output) => {
    if (output.type === 'login' || output.type === 'login_lost')
      client.logins.hear(output, calls.caller, signInFetch(client));
  });
  return calls;
}

/** Makes a login function's fetch. It has a share of the queue to itself, so the wait that it is to end is not its own. */
export function signInFetch(client: Client, common: [string, string][] = []): SignInFetch {
  return (identity, signal) => {
    const calls = new Calls(client.session, { ...client.queueOptions, logins: [], signsIn: true });
    const fetch = fetchOn(client, calls, true);
    return (input, init: RequestInit & { forbear?: CallOptions } = {}) => {
      const headers = checkedHeaders(init.headers ?? (isRequest(input) ? input.headers : undefined));
      for (const [name, value] of common) if (!headers.has(name)) headers.set(name, value);
      const forbear = { identity, expect: () => true, ...init.forbear };
      return fetch(input, { ...init, headers, signal: init.signal ?? signal, forbear });
    };
  };
}

function fetchOn(client: Client, calls: Calls, signsIn = false): ForbearFetch {
  const { engine, clock } = client.session;
  const beneath = runtimeFetch();
  /** The signals of our own attempts. A call that brings one has come back through a wrapper on the global fetch. */
  const own = new WeakSet<AbortSignal>();
  const onSignal = (signal: AbortSignal): void => {
    if (globalThis.fetch !== beneath) own.add(signal);
  };

  const fetch = async (
    input: string | URL | Request,
    init?: RequestInit & { forbear?: CallOptions },
  ): Promise<Response> => {
    if (init?.signal && own.has(init.signal)) return beneath(input as string, init as RequestInit);
    if (isRequest(init as unknown)) return fetch(new Request(input, init));
    const { idempotent, identity, tookEffect, expect } = init?.forbear == null ? NO_OPTIONS : checkCall(init.forbear);
    const signal = init?.signal === undefined && isRequest(input) ? input.signal : init?.signal;
    signal?.throwIfAborted();
    const request = await unlessAborted(signal, outgoing(input, init ?? {}));
    const { url, method, headers, body, once } = request;
    if (!/^https?:/.test(url)) {
      if (engine.policy.guard.publicOnly)
        throw new GuardError('address_refused', `only http and https are allowed, not ${url.split(':', 1)[0]}`);
      const transport = client.transport?.capabilities ? beneath : (client.transport ?? beneath);
      return transport(url, { ...request.rest, method, headers, body, signal });
    }

    const attempts: AttemptEvent[] = [];
    const job = { url, method, identity, idempotent, once: once || undefined };
    try {
      const { redirect = 'follow' } = request.rest;
      // A page that is not served securely has no digests, and leaves the check to its fetch.
      const integrity = globalThis.crypto?.subtle && request.rest.integrity;
      if (integrity) delete request.rest.integrity;
      const download = new Download({ caller: calls.caller, attempts });
      const ending = await calls.run(
        { job },
        {
          attempt: (sent, signal) => client.send(request, sent, { signal, expect, onSignal, download, signsIn }),
          deliversRedirect: redirect !== 'follow',
          signal,
          tookEffect,
          attempts,
        },
      );
      const { stop } = ending;
      const isSignedOut = stop?.type === 'fail' && stop.reason === 'login_required';
      const lost = isSignedOut ? client.logins.failure(stop.host, url, identity) : undefined;
      if (isSignedOut && lost?.wasThrown) {
        ending.last?.tried.discard?.();
        throw new HostUnavailableError('login_required', stop.host, 0, { cause: lost.cause });
      }
      const response = conclude(ending, redirect, clock.now());
      return remember(integrity ? await checkIntegrity(response, String(integrity)) : response, attempts);
    } catch (error) {
      throw remember(error, attempts);
    }
  };
  return Object.assign(fetch, { engine, [BENEATH]: beneath });
}
