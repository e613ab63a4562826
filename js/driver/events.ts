import type { Report } from '../engine/queue.js';
import type { Policy } from '../policy.js';
import type { Action, EngineEvent, Fault, Job, Junk, Observation, Phase, Reason, Snapshot, Timings } from '../types.js';
import type { Sent } from './caller.js';
import type { SharingEvent } from './shared.js';

/** One request that was sent, what came of it, and what was decided. */
export interface AttemptEvent {
  type: 'attempt';
  /** Unix time in milliseconds at which it ended. */
  at: number;
  /** Numbers the sends of one `createFetch` or one run of `crawl`. */
  id: number;
  /** The job's key, in `crawl`. */
  key?: string;
  host: string;
  url: string;
  method: string;
  /** Which of a list of proxies it went through, as its host and port. */
  proxy?: string;
  /** 1 for the first try. */
  attempt: number;
  status?: number;
  fault?: Fault;
  phase?: Phase;
  latencyMs: number;
  timings: Timings;
  bytes?: number;
  action: Action;
  reason: Reason;
  cause?: Reason;
  waitMs?: number;
  notBefore?: number;
  hold?: number;
  /** The page is junk, where the option `junk` is on. */
  junk?: Junk;
  /** The outcome as the engine saw it. */
  outcome: Observation;
}

/** In a crawl, a host's URLs have begun a wait of over 30 seconds. Times are Unix milliseconds. */
export interface LongWaitEvent {
  type: 'long_wait';
  at: number;
  host: string;
  identity?: string;
  reason: Reason;
  waitMs: number;
  until: number;
  /** The URLs behind it. */
  urls: number;
  /** The input has not been read to its end. */
  mayBeMore: boolean;
  /** An estimate of when those URLs will be done, if the host keeps to the rate and the quota that it has shown. */
  endsAt: number;
}

/** A login has run out, has been renewed, or cannot be. */
export type LoginEvent = { at: number; host: string; identity?: string } & (
  | { type: 'login_expired' | 'login_renewed' }
  | { type: 'login_lost'; error: string }
);

/** One of a list of proxies rests for `waitMs`, or is back. `healthy` counts those that are well. It is about no host. */
export type ProxyEvent = { at: number; host: null; proxy: string; healthy: number } & (
  | { type: 'proxy_down'; waitMs: number }
  | { type: 'proxy_up' }
);

/** What `onEvent` gets. `at` is Unix time in milliseconds. */
export type ForbearEvent =
  AttemptEvent | (EngineEvent & { at: number }) | SharingEvent | LongWaitEvent | LoginEvent | ProxyEvent;

export const RECORD_VERSION = 1;

/** A line of `attempts.jsonl`. Together they are enough to replay every decision. */
export type AttemptRecord =
  | { type: 'start'; version: number; at: number; policy: Policy; seed: number; snapshot: Snapshot }
  | { type: 'send'; at: number; id: number; job: Job }
  | { type: 'cancel'; at: number; id: number }
  /** A body that was still streaming when its attempt was accepted has ended, or failed. With `resumedAfter`, its
   * rest was asked for, and `fault` is there only if that was held against the host. */
  | { type: 'body_end'; at: number; id: number; url: string; fault?: Fault; resumedAfter?: Fault }
  | ForbearEvent;

/** @internal */
export function attemptEvent(
  sent: Sent,
  { decision, observation: seen }: Report,
  at: number,
  key?: string,
): AttemptEvent {
  const { job: _next, events: _events, ...ruling } = decision;
  const { url, method = 'GET', attempts = 0 } = sent.job;
  const event: AttemptEvent = {
    type: 'attempt',
    at,
    id: sent.number,
    host: sent.host,
    url,
    method,
    attempt: attempts + 1,
    latencyMs: at - sent.at,
    timings: seen.timings ?? {},
    ...ruling,
    outcome: seen,
  };
  if (key !== undefined) event.key = key;
  if (seen.status !== undefined) event.status = seen.status;
  if (seen.fault !== undefined) event.fault = seen.fault;
  if (seen.phase !== undefined) event.phase = seen.phase;
  if (seen.bytes !== undefined) event.bytes = seen.bytes;
  return event;
}

const histories = new WeakMap<object, AttemptEvent[]>();

export function remember<T>(result: T, attempts: AttemptEvent[]): T {
  if (typeof result === 'object' && result !== null) histories.set(result, attempts);
  return result;
}

/** The attempts behind a response that forbear gave, or an error that it threw, oldest first. */
export function attemptsOf(responseOrError: unknown): AttemptEvent[] {
  return histories.get(responseOrError as object) ?? [];
}
