import type { FaultName } from './answers.js';

interface Refusing {
  /** The answer to a request over the limit: a status, or a fault such as `'block'`. Default 429. */
  refuseWith?: number | FaultName;
  /** `true` sends a truthful `Retry-After` with each refusal, a number sends that many seconds. Default: none. */
  retryAfter?: boolean | number;
  /** After a refusal, everything is refused until the host has had this long without a request. Default 0. */
  penaltyMs?: number;
  /** Refused requests use up the limit too. Default false. */
  countsRefused?: boolean;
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
  /** A fixed window opens with its first request, rather than every `windowMs` from the start. Default false. */
  fromFirstRequest?: boolean;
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
  #counted: number[] = [];
  #penaltyEnds = 0;

  hasRoom(limit: RateLimit, now: number): boolean {
    if (now < this.#penaltyEnds) return false;
    if ('perSecond' in limit) {
      const { perSecond, burst = Math.max(1, perSecond) } = limit;
      this.#tokens = Math.min(burst, this.#tokens + ((now - this.#filledAt) * perSecond) / 1000);
      this.#filledAt = now;
      // Rounding must not refuse a client that keeps exactly to the rate.
      return this.#tokens >= 1 - 1e-9;
    }
    const opened = this.#opened(limit, now);
    while ((this.#counted[0] ?? opened) < opened) this.#counted.shift();
    return this.#counted.length < limit.requests;
  }

  /** Takes a request, which `isAdmitted` if every limit of the host has room. */
  take(limit: RateLimit, now: number, isAdmitted: boolean): Verdict {
    const allowed = this.hasRoom(limit, now);
    if (!allowed && (limit.penaltyMs || now < this.#penaltyEnds)) {
      const resetMs = limit.penaltyMs ?? 0;
      this.#penaltyEnds = now + resetMs;
      return { allowed, resetMs, remaining: 0 };
    }
    const counts = isAdmitted || limit.countsRefused;
    if ('perSecond' in limit) {
      if (counts) this.#tokens = allowed ? this.#tokens - 1 : 0;
      const resetMs = (Math.max(0, 1 - this.#tokens) * 1000) / limit.perSecond;
      return { allowed, resetMs, remaining: Math.max(0, Math.floor(this.#tokens)) };
    }
    if (counts) this.#counted.push(now);
    const { requests, windowMs, sliding } = limit;
    const oldest = this.#counted[Math.max(0, this.#counted.length - requests)] ?? now;
    const resetMs = (sliding ? oldest : this.#opened(limit, now)) + windowMs - now;
    return { allowed, resetMs, remaining: Math.max(0, requests - this.#counted.length) };
  }

  #opened({ windowMs, sliding, fromFirstRequest }: WindowLimit, now: number): number {
    if (sliding) return now - windowMs + 1;
    if (!fromFirstRequest) return now - (now % windowMs);
    const [first = now] = this.#counted;
    return now < first + windowMs ? first : now;
  }
}

/** For a refusal that holds for `waitMs`. One that never ends has no truthful time to give. */
export function retryAfterHeader(retryAfter: boolean | number | undefined, waitMs: number): Record<string, string> {
  const seconds = retryAfter === true ? Math.ceil(waitMs / 1000) : retryAfter;
  return retryAfter && Number.isFinite(seconds) ? { 'retry-after': `${seconds}` } : {};
}

/** The headers that tell a client about `limit`, in a response that is written at the Unix time `now`. */
export function limitHeaders(limit: RateLimit, verdict: Verdict, now: number): Record<string, string> {
  const seconds = Math.ceil(verdict.resetMs / 1000);
  const headers = retryAfterHeader(!verdict.allowed && limit.retryAfter, verdict.resetMs);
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
