import type { Clock } from '../clock.js';
import type { ResolvedPolicy } from '../engine.js';
import type { Outcome, OutcomeDetails, Timer } from '../types.js';
import { unlessAborted } from './abort.js';
import { Body } from './body.js';
import { hidesRedirects, open, resendsOnReuse, runtimeFetch } from './open.js';
import type { Tried } from './pursue.js';
import type { Outgoing } from './request.js';
import { toResponse } from './response.js';
import type { Sent } from './session.js';
import { type DirectTransport, OPEN, type Reply, type Transport, type TransportInit } from './transport.js';
import { Watchdog } from './watchdog.js';

/** An error page is read only to see whether it is a block, and must not delay the host's pause for long. */
const ERROR_BODY = { bytes: 1 << 20, ms: 500 };

/**
 * The caller's own check of a 2xx response, such as a minimum count of items. It fails by returning `false` or a
 * string that says why, or by throwing.
 */
export type Expect = (response: Response) => unknown;

export interface ExchangeSettings {
  clock: Clock;
  transport: Transport | undefined;
  guard: ResolvedPolicy['guard'];
  readAheadBytes: number;
  /** Nobody will stop reading, so an event stream has the same timers as any other body. */
  mustEnd?: boolean;
  expect: Expect | undefined;
  signal: AbortSignal | null | undefined;
  /** Hears of the signal that the transport is about to get. */
  onSignal?(signal: AbortSignal): void;
}

/** One request and its response, or its failure. */
export interface Exchange extends Tried {
  /** Set if there is no response: the error, as the transport or a timer gave it. */
  failure?: { error: unknown };
  /** What `expect` threw, if it did. */
  thrown?: { cause: unknown };
  /** The response up to its body, with the final URL. */
  head?: Omit<Reply, 'read'> & { url: string };
  /** The body's bytes so far, and whether that is all of them. */
  body?: { bytes: Uint8Array; isWhole: boolean };
  /** The response. If its body is whole, each call gives a new one. */
  respond?(): Response;
  /** Calls back once the body has ended, failed or been dropped. */
  whenClosed?(callback: () => void): void;
}

function initFor(
  request: Outgoing,
  sent: Sent,
  watchdog: Watchdog,
  transport: Transport,
  guard: ExchangeSettings['guard'],
): TransportInit {
  const { method, headers, body, rest } = request;
  const follows = !transport.capabilities && hidesRedirects();
  const redirect = follows ? rest.redirect : 'manual';
  const init: TransportInit = { ...rest, method, headers, body, redirect, signal: watchdog.signal };
  if (request.once) Object.assign(init, { duplex: 'half' });
  if (resendsOnReuse()) init.keepalive ??= false;
  if (transport.capabilities) {
    init.forbear = {
      timeouts: sent.timeouts,
      guard: { ...guard, maxBodyBytes: guard.maxBodyBytes === false ? null : guard.maxBodyBytes },
      identity: sent.job.identity,
      attempt: (sent.job.attempts ?? 0) + 1,
      enter: (phase, proxy) => watchdog.enter(phase, proxy),
    };
  }
  return init;
}

function failed(error: unknown, watchdog: Watchdog): Exchange {
  watchdog.stop(error);
  const details: OutcomeDetails = { timings: watchdog.timings, phase: watchdog.phase };
  if (watchdog.phase !== undefined) details.sent = !watchdog.isConnecting;
  const timer = watchdog.timeout?.timer as Timer | undefined;
  if (timer && watchdog.proxy !== undefined) {
    const silent = Object.assign(new Error(`the proxy ${watchdog.proxy} did not answer`), {
      code: 'FORBEAR_PROXY_FAILED',
    });
    return {
      outcome: { error: silent, ...details },
      failure: { error: Object.assign(error as Error, { cause: silent }) },
    };
  }
  return { outcome: timer ? { timeout: timer, ...details } : { error, ...details }, failure: { error } };
}

async function readAhead(reply: Reply, body: Body, watchdog: Watchdog, settings: ExchangeSettings): Promise<void> {
  if (reply.status < 200 || reply.status > 299) {
    // The status is the news. A fault in an error page shows only to a caller who reads it.
    await body.readAhead(ERROR_BODY.bytes, { clock: settings.clock, ms: ERROR_BODY.ms }).catch(() => {});
  } else if (!settings.mustEnd && /^\s*text\/event-stream/i.test(reply.headers.get('content-type') ?? '')) {
    watchdog.allowEndless();
    watchdog.rest();
  } else {
    await body.readAhead(settings.readAheadBytes);
  }
}

/** Why the response fails the caller's check, if it does. */
async function check(
  response: Response,
  { expect, signal }: ExchangeSettings,
  exchange: Exchange,
): Promise<string | undefined> {
  try {
    const verdict = await unlessAborted(signal, expect?.(response));
    if (typeof verdict === 'string' && verdict !== '') return verdict;
    return verdict || verdict === undefined ? undefined : `expect returned ${verdict === '' ? '""' : String(verdict)}`;
  } catch (cause) {
    exchange.thrown = { cause };
    return String((cause as Error | undefined)?.message ?? cause);
  } finally {
    if (!response.bodyUsed) void response.body?.cancel().catch(() => {});
  }
}

/** Makes one attempt under its timers. It rejects only with the signal's reason. */
export async function exchange(request: Outgoing, sent: Sent, settings: ExchangeSettings): Promise<Exchange> {
  const { clock, guard, signal } = settings;
  const transport = settings.transport ?? runtimeFetch();
  const Controller = (transport as Partial<DirectTransport>)[OPEN]?.Controller ?? AbortController;
  const watchdog = new Watchdog(
    clock,
    sent.timeouts,
    transport.capabilities?.phases === true,
    signal,
    new Controller(),
  );
  try {
    settings.onSignal?.(watchdog.signal);
    const reply = await watchdog.watch(
      open(transport, request.url, initFor(request, sent, watchdog, transport, guard)),
    );
    watchdog.whenStopped(reply.cancel);
    watchdog.enter('body');
    const body = new Body(
      reply,
      watchdog,
      guard.maxBodyBytes === false ? Number.POSITIVE_INFINITY : guard.maxBodyBytes,
    );
    await readAhead(reply, body, watchdog, settings);

    const { status, headers, url } = reply;
    const { bytes, isWhole } = body;
    const outcome: Outcome = {
      status: reply.standsFor ?? status,
      headers,
      url,
      body: bytes,
      timings: { ...watchdog.timings },
    };
    const isRedirected = url !== undefined || (sent.job.hops ?? 0) > 0;
    const build = (content: BodyInit | null): Response => toResponse(reply, content, url ?? request.url, isRedirected);
    let streamed: Response | undefined;
    const respond = (): Response => {
      if (isWhole) return build(request.method === 'HEAD' ? null : bytes);
      streamed ??= build(body.stream());
      return streamed;
    };
    const discard = (): void => {
      if (!isWhole)
        watchdog.stop(new TypeError('the rest of this body was dropped, because the request was to be sent again'));
    };
    const head = { status, statusText: reply.statusText, headers, url: url ?? request.url };
    const result: Exchange = {
      outcome,
      head,
      body: { bytes, isWhole },
      respond,
      discard,
      whenClosed: (callback) => watchdog.whenFinished(callback),
    };
    if (settings.expect && status >= 200 && status <= 299) {
      outcome.invalid = await check(isWhole ? respond() : respond().clone(), settings, result);
      if (watchdog.stopped) throw watchdog.stopped.error;
    }
    signal?.throwIfAborted();
    return result;
  } catch (error) {
    const result = failed(error, watchdog);
    signal?.throwIfAborted();
    return result;
  }
}
