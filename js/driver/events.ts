import type { Policy } from '../policy.js';
import type { Action, EngineEvent, Fault, Job, Observation, Phase, Reason, Snapshot, Timings } from '../types.js';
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
  /** The outcome as the engine saw it. */
  outcome: Observation;
}

/** What `onEvent` gets. `at` is Unix time in milliseconds. */
export type ForbearEvent = AttemptEvent | (EngineEvent & { at: number }) | SharingEvent;

export const RECORD_VERSION = 1;

/** A line of `attempts.jsonl`. Together they are enough to replay every decision. */
export type AttemptRecord =
  | { type: 'start'; version: number; at: number; policy: Policy; seed: number; snapshot: Snapshot }
  | { type: 'send'; at: number; id: number; job: Job }
  | { type: 'cancel'; at: number; id: number }
  | ForbearEvent;

const histories = new WeakMap<object, AttemptEvent[]>();

export function remember<T>(result: T, attempts: AttemptEvent[]): T {
  if (typeof result === 'object' && result !== null) histories.set(result, attempts);
  return result;
}

/** The attempts behind a response that forbear gave, or an error that it threw, oldest first. */
export function attemptsOf(responseOrError: unknown): AttemptEvent[] {
  return histories.get(responseOrError as object) ?? [];
}
