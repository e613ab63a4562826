import type { FaultName } from './answers.js';

interface Refusing {
  /** The answer to a request over the limit: a status, or a fault such as `'block'`. Default 429. */
  refuseWith?: number | FaultName;
  /** `true` sends a truthful `Retry-After` with each refusal, a number sends that many seconds. Default: none. */
  retryAfter?: boolean | number;
  /** After a refusal, everything is refused until the host has had this long without a request. Default 0. */
  penaltyMs?: number;
}

/** A token bucket. */
export interface BucketLimit extends Refusing {
  perSecond: number;
  /** The requests that may come at once. Default: a second's worth. */
  burst?: number;
}

/** So many requests in each window. */
export interface WindowLimit extends Refusing {
  requests: number;
  windowMs: number;
  /** Count over the last `windowMs` rather than in fixed windows. Default false. */
  sliding?: boolean;
  /** Advertise the quota in every response: `RateLimit`, `RateLimit-*` or `X-RateLimit-*`. Default: none. */
  quotaHeaders?: 'structured' | 'split' | 'epoch';
}

export type RateLimit = BucketLimit | WindowLimit;

export interface Verdict {
  allowed: boolean;
  /** Until the next token, or until the window has room again. */
  resetMs: number;
  remaining: number;
}

/** The state of a host's rate limit. It outlives a change of the limit, which thus grants no fresh burst. */
export class Limiter {
  #tokens = Number.POSITIVE_INFINITY;
  #filledAt = 0;
  #admitted: number[] = [];
  #penaltyEnds = 0;

  take(limit: RateLimit, now: number): Verdict {
    if (now >= this.#penaltyEnds) {
      const verdict = 'perSecond' in limit ? this.#fromBucket(limit, now) : this.#fromWindow(limit, now);
      if (verdict.allowed || !limit.penaltyMs) return verdict;
    }
    const resetMs = limit.penaltyMs ?? 0;
    this.#penaltyEnds = now + resetMs;
    return { allowed: false, resetMs, remaining: 0 };
  }

  #fromBucket({ perSecond, burst = Math.max(1, perSecond) }: BucketLimit, now: number): Verdict {
    this.#tokens = Math.min(burst, this.#tokens + ((now - this.#filledAt) * perSecond) / 1000);
    this.#filledAt = now;
    // Rounding must not refuse a client that keeps exactly to the rate.
    const allowed = this.#tokens >= 1 - 1e-9;
    if (allowed) this.#tokens -= 1;
    const resetMs = (Math.max(0, 1 - this.#tokens) * 1000) / perSecond;
    return { allowed, resetMs, remaining: Math.max(0, Math.floor(this.#tokens)) };
  }

  #fromWindow({ requests, windowMs, sliding }: WindowLimit, now: number): Verdict {
    const opened = sliding ? now - windowMs + 1 : now - (now % windowMs);
    while ((this.#admitted[0] ?? opened) < opened) this.#admitted.shift();
    const allowed = this.#admitted.length < requests;
    if (allowed) this.#admitted.push(now);
    const oldest = this.#admitted[Math.max(0, this.#admitted.length - requests)] ?? now;
    const resetMs = (sliding ? oldest : opened) + windowMs - now;
    return { allowed, resetMs, remaining: Math.max(0, requests - this.#admitted.length) };
  }
}

/** The headers that tell a client about `limit`, in a response that is written at the Unix time `now`. */
export function limitHeaders(limit: RateLimit, verdict: Verdict, now: number): Record<string, string> {
  const seconds = Math.ceil(verdict.resetMs / 1000);
  const headers: Record<string, string> = {};
  if (!verdict.allowed && limit.retryAfter) {
    headers['retry-after'] = `${limit.retryAfter === true ? seconds : limit.retryAfter}`;
  }
  if ('perSecond' in limit || !limit.quotaHeaders) return headers;
  if (limit.quotaHeaders === 'structured') {
    headers['ratelimit-policy'] = `"default";q=${limit.requests};w=${Math.ceil(limit.windowMs / 1000)}`;
    headers.ratelimit = `"default";r=${verdict.remaining};t=${seconds}`;
    return headers;
  }
  const epoch = limit.quotaHeaders === 'epoch';
  const prefix = epoch ? 'x-ratelimit' : 'ratelimit';
  headers[`${prefix}-limit`] = `${limit.requests}`;
  headers[`${prefix}-remaining`] = `${verdict.remaining}`;
  headers[`${prefix}-reset`] = `${epoch ? Math.ceil((now + verdict.resetMs) / 1000) : seconds}`;
  if (epoch) headers.date = new Date(now).toUTCString();
  return headers;
}
