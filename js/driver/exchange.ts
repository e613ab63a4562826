import type { Pieces } from '../engine/pieces.js';
import type { TimeoutError } from '../errors.js';
import type { BodyLike, Observation, Outcome, Timer } from '../types.js';
import { unlessAborted } from './abort.js';
import { Body, type Source, streamOf } from './body.js';
import type { Tried } from './call.js';
import type { Sent } from './caller.js';
import type { Download } from './download.js';
import { hidesRedirects, resendsOnReuse, runtimeFetch, takesCacheMode } from './open.js';
import type { Outgoing } from './request.js';
import { toResponse } from './response.js';
import { type Resend, Rest } from './rest.js';
import type { Session } from './session.js';
import { openerOf } from './test-hooks.js';
import { type DirectTransport, OPEN, type Reply, type Transport, type TransportInit } from './transport.js';
import { type Unrepeatable, Watchdog } from './watchdog.js';

/**
 * The caller's own check of a 2xx response, such as a minimum count of items. It fails by returning `false` or a
 * string that says why, or by throwing.
 */
export type Expect = (response: Response) => unknown;

export interface ExchangeSettings {
  session: Session;
  transport: Transport | undefined;
  readAheadBytes?: number;
  keepsArchives?: boolean;
  /** Nobody will stop reading, so an event stream has the same timers as any other body. */
  mustEnd?: boolean;
  expect?: Expect;
  /** Keeps the job's bytes from one attempt to the next. */
  download?: Download;
  /** The user has had the start of the body. */
  isRest?: boolean;
  signal: AbortSignal | null | undefined;
  unrepeatable?: Unrepeatable;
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
  body?: { ahead: Pieces; isWhole: boolean };
  /** The body, for one reader. */
  source?: Source;
  /** The response. If its body is whole, each call gives a new one. */
  respond?(): Response;
}

function initFor(
  request: Outgoing,
  sent: Sent,
  watchdog: Watchdog,
  transport: Transport,
  { session: { engine }, keepsArchives }: ExchangeSettings,
): TransportInit {
  const { method, headers, body, rest } = request;
  const follows = !transport.capabilities && hidesRedirects();
  const redirect = follows ? rest.redirect : 'manual';
  const init: TransportInit = { ...rest, method, headers, body, redirect, signal: watchdog.signal };
  if (request.once) Object.assign(init, { duplex: 'half' });
  if (sent.bypassCache && takesCacheMode() && init.cache !== 'only-if-cached') init.cache = 'no-store';
  if (resendsOnReuse()) init.keepalive ??= false;
  if (transport.capabilities) {
    const { guard } = engine.policyFor(request.url);
    init.forbear = {
      timeouts: sent.timeouts,
      guard: { ...guard, maxBodyBytes: sent.maxBodyBytes ?? null },
      identity: sent.job.identity,
      headerNames: request.headerNames,
      keepsArchives,
      attempt: (sent.job.attempts ?? 0) + 1,
      enter: (phase, proxy) => watchdog.enter(phase, proxy),
    };
    if (sent.proxy !== undefined)
      init.forbear.proxy = { index: sent.proxy, tunnelling: (isTunnelling) => Object.assign(sent, { isTunnelling }) };
  }
  return init;
}

function failed(error: unknown, watchdog: Watchdog, download: Download | undefined): Exchange {
  watchdog.stop(error);
  const bytes = download?.fail();
  const details = bytes === undefined ? watchdog.seen : { ...watchdog.seen, bytes };
  const timer = watchdog.stopped?.fault === 'timeout' && ((watchdog.stopped.error as TimeoutError).timer as Timer);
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

/** Makes one attempt under its timers. It rejects only with the reason of its signal, or of a stop. */
export async function exchange(
  asked: Outgoing,
  sent: Sent,
  settings: ExchangeSettings,
  resend?: Resend,
): Promise<Exchange> {
  const { session, signal, readAheadBytes, mustEnd, download, unrepeatable, isRest = false } = settings;
  const request = download?.prepare(asked, sent) ?? asked;
  const transport = settings.transport ?? runtimeFetch();
  const Controller = (transport as Partial<DirectTransport>)[OPEN]?.Controller ?? AbortController;
  const tellsPhases = transport.capabilities?.phases === true;
  const setup = {
    ...sent.timeouts,
    maxBodyBytes: sent.maxBodyBytes,
    readAheadBytes,
    tellsPhases,
    mayBeEndless: !mustEnd,
  };
  const watchdog = new Watchdog(session.clock, setup, signal, new Controller());
  try {
    if (unrepeatable) watchdog.protect(unrepeatable);
    settings.onSignal?.(watchdog.signal);
    const opened = await watchdog.watch(
      openerOf(session.clock)(transport, request.url, initFor(request, sent, watchdog, transport, settings)),
    );
    watchdog.whenStopped(opened.cancel);
    watchdog.packedBytes = opened.packedBytes;
    const reply = download?.join(opened, isRest) ?? opened;
    const body = new Body(reply, watchdog);
    const wanted = watchdog.head(reply.status, reply.headers);
    if (wanted) await body.readAhead(wanted, session.clock);
    else watchdog.rest();

    const { status, headers, url } = reply;
    const { ahead, isWhole } = body;
    const { timings, partial } = watchdog.seen;
    const outcome: Outcome & Observation = {
      status: reply.standsFor ?? status,
      headers,
      url,
      // Bytes from the middle of a file show nothing of what it is.
      body: isRest && status === 200 ? undefined : (ahead as unknown as BodyLike),
      timings,
      partial,
    };
    const source =
      !isWhole && resend && download?.isResumable ? new Rest(body, sent.id, download, resend, signal) : body;
    const isRedirected = url !== undefined || (sent.job.hops ?? 0) > 0;
    const build = (content: BodyInit | null): Response => toResponse(reply, content, url ?? request.url, isRedirected);
    let streamed: Response | undefined;
    const respond = (): Response => {
      if (isWhole) return build(request.method === 'HEAD' ? null : ahead.content());
      streamed ??= build(streamOf(source));
      return streamed;
    };
    const discard = (): void => {
      if (!isWhole)
        source.stop(new TypeError('the rest of this body was dropped, because the request was to be sent again'));
    };
    const head = { status, statusText: reply.statusText, headers, url: url ?? request.url };
    const result: Exchange = {
      outcome,
      head,
      body: { ahead, isWhole },
      source,
      respond,
      discard,
      whenClosed: (callback) => source.whenFinished(callback),
    };
    if (settings.expect && status >= 200 && status <= 299) {
      outcome.invalid = await check(isWhole ? respond() : respond().clone(), settings, result);
      if (watchdog.stopped) throw watchdog.stopped.error;
    }
    signal?.throwIfAborted();
    if (status === 200 || status === 206) download?.release(isWhole);
    return result;
  } catch (error) {
    const result = failed(error, watchdog, download);
    signal?.throwIfAborted();
    if (unrepeatable?.stop.aborted && watchdog.stopped?.error === unrepeatable.stop.reason)
      throw unrepeatable.stop.reason;
    return result;
  }
}
