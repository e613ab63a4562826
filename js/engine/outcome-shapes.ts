// An object is slow to cross into wasm. These tell which outcomes can cross as plain values.
import type { Outcome, ResponseOutcome, Timings } from '../types.js';

const OBSERVED_KEYS = [
  'fault',
  'timeout',
  'phase',
  'sent',
  'retryAfterMs',
  'quota',
  'location',
  'block',
  'likeness',
  'invalid',
  'bytes',
  'timings',
];

const PAGE_KEYS = ['status', 'headers', 'body', 'timings'];
const TIMING_KEYS = ['dnsMs', 'connectMs', 'tlsMs', 'firstByteMs', 'bodyMs', 'longestSilenceMs'];

/** What an outcome says beyond its response or its error, if anything. */
export function saidOf(outcome: object): object | undefined {
  for (const key in outcome) if (key !== 'status' && OBSERVED_KEYS.includes(key)) return outcome;
  return undefined;
}

/** A plain `{ status }`. An instance such as a `Response` may hold more than its keys show. */
export function isStatusAlone(outcome: Outcome): outcome is ResponseOutcome {
  if (outcome?.constructor !== Object) return false;
  for (const key in outcome) if (key !== 'status') return false;
  return (outcome as Partial<ResponseOutcome>).status !== undefined;
}

/** What a driver says of most attempts: a response's status, headers and bytes, and its timings. */
export function isTimedPage(outcome: Outcome): outcome is ResponseOutcome & { body: Uint8Array; timings: Timings } {
  if (outcome?.constructor !== Object) return false;
  const { status, body, timings } = outcome as ResponseOutcome;
  if (status === undefined || !(body instanceof Uint8Array) || timings?.constructor !== Object) return false;
  for (const key in outcome) if (!PAGE_KEYS.includes(key) && outcome[key as keyof Outcome] !== undefined) return false;
  for (const key in timings)
    if (!TIMING_KEYS.includes(key) || typeof timings[key as keyof Timings] !== 'number') return false;
  return true;
}
