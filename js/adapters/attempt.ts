// What every adapter does around one attempt that a library makes with its own client.

import { onAbort, unlessAborted } from '../driver/abort.js';
import type { Tried } from '../driver/call.js';
import type { Sent } from '../driver/caller.js';
import type { AttemptEvent } from '../driver/events.js';
import { toResponse } from '../driver/response.js';
import { type DriverOptions, isGuarded, Session } from '../driver/session.js';
import { describe } from '../engine/convert.js';
import { BlockedError, HostUnavailableError, InvalidContentError, JunkError, TimeoutError } from '../errors.js';
import type { Decision, HeadersLike, Outcome, ResponseOutcome, StopStep, Timeouts } from '../types.js';

/** What an attempt is told. */
export interface Attempt {
  url: string;
  /** 1 for the first try. */
  attempt: number;
  /** Aborts when `timeouts.totalMs` has passed, or when the caller's signal does. Hand it to the client. */
  signal: AbortSignal;
  /** forbear keeps the total timer. Only the client can keep the others. */
  timeouts: Timeouts;
  /** Set if the answer must be the server's own, as a probe's must. Turn off any cache that the client has. */
  bypassCache?: true;
}

/** An outcome, with what the library's own call resolved to or threw. */
export type Settled<T> = Tried & ({ result: T } | { error: unknown });

export function openSession(options: DriverOptions): Session {
  if (typeof options !== 'object' || options === null)
    throw new TypeError(`the options must be an object, not ${describe(options)}`);
  const session = new Session(options, { others: [] });
  if (isGuarded(session.engine)) {
    throw new TypeError(
      "guard.publicOnly cannot be enforced on another library's connections: use createFetch with nodeTransport()",
    );
  }
  return session;
}

/** The URL for a job, which events and errors repeat: without a user name or a password. */
export function jobUrl(url: string): string {
  if (!url.includes('@') || !URL.canParse(url)) return url;
  return Object.assign(new URL(url), { username: '', password: '' }).href;
}

/** Runs `work` under the total timer, even if it pays no heed to its signal. */
export async function timed<T>(
  { clock }: Session,
  { job, timeouts, bypassCache }: Sent,
  signal: AbortSignal | null | undefined,
  work: (attempt: Attempt) => Promise<Settled<T>>,
): Promise<Settled<T>> {
  const controller = new AbortController();
  const unwatch = onAbort(signal, () => controller.abort(signal?.reason));
  const stopTimer = clock.setTimer(timeouts.totalMs, () =>
    controller.abort(new TimeoutError('total', timeouts.totalMs)),
  );
  try {
    const attempt: Attempt = { url: job.url, attempt: (job.attempts ?? 0) + 1, signal: controller.signal, timeouts };
    if (bypassCache) attempt.bypassCache = true;
    return await unlessAborted(controller.signal, work(attempt));
  } catch (error) {
    if (signal?.aborted || !controller.signal.aborted) throw error;
    return { outcome: { timeout: 'total' }, error };
  } finally {
    stopTimer();
    unwatch();
  }
}

/** Leaves out what `Headers` refuses, such as HTTP/2's `:status`. */
export function toHeaders(given: HeadersLike = {}): Headers {
  const headers = new Headers();
  for (const [name, values] of Symbol.iterator in given ? given : Object.entries(given)) {
    for (const value of [values ?? []].flat()) {
      try {
        headers.append(name, String(value));
      } catch {}
    }
  }
  return headers;
}

/** The `response` that our errors carry. */
export function responseOf({ status, headers, body, url }: ResponseOutcome, askedFor: string): Response {
  const head = { status, statusText: '', headers: toHeaders(headers ?? undefined) };
  const final = jobUrl(String(url ?? askedFor));
  return toResponse(head, (body ?? null) as BodyInit | null, final, final !== askedFor);
}

/** The error for a response that must not pass for a page: a block, whatever its status, rejected junk, or one that failed its check. */
export function objection(outcome: Outcome, decision: Decision, { url }: AttemptEvent): Error | undefined {
  if (!('status' in outcome)) return undefined;
  const cause = decision.cause ?? decision.reason;
  if (cause === 'invalid_content') return new InvalidContentError(outcome.invalid ?? '', responseOf(outcome, url));
  if (decision.junk && decision.action !== 'accept')
    return new JunkError(cause, decision.junk, responseOf(outcome, url));
  const block = decision.events.find((event) => event.type === 'soft_block');
  // A bare 403 or 429 says what it is by its status.
  if (!block || (outcome.status >= 400 && cause !== 'blocked' && cause !== 'geo_blocked')) return undefined;
  const { kind, vendor, evidence } = block;
  return new BlockedError(cause, { kind, vendor, evidence }, responseOf(outcome, url));
}

/** The error for a job that the engine stopped before a send. */
export function refusalError({ reason, host, notBefore }: Omit<StopStep, 'action'>, url: string, now: number): Error {
  if (reason === 'invalid_url') return new TypeError(`${describe(url)} is not an http or https URL`);
  return new HostUnavailableError(reason, host, Math.max(0, (notBefore ?? now) - now));
}
