// Timers that the run's own healthy requests would have met with room to spare.
import type { Histogram } from './histogram.js';

/** With fewer healthy requests, the slowest of them says little about the next. */
export const ENOUGH_SAMPLES = 200;
export const MARGIN = 3;
export const SHARE = 0.999;

export interface HealthyTimes {
  dns: Histogram;
  tcp: Histogram;
  tls: Histogram;
  /** The three above together, for each new connection. */
  connect: Histogram;
  firstByte: Histogram;
  body: Histogram;
  /** The longest wait for a byte in each request, the first included. */
  silence: Histogram;
  total: Histogram;
  /** The longest that a streamed or resumed download took. They are few, so a percentile would leave them out. */
  longestDownloadMs: number;
}

export interface Timers {
  connectMs: number;
  silenceMs: number;
  totalMs: number;
}

/** A lost SYN is sent again after 1 s, so a shorter connect timer would fail on one dropped packet. */
const FLOORS: Timers = { connectMs: 2000, silenceMs: 2000, totalMs: 10_000 };

const withMargin = (ms: number): number => Math.ceil((ms * MARGIN) / 1000) * 1000;

function suggest(times: Histogram, floor: number): number {
  return Math.max(floor, withMargin(times.percentile(SHARE)));
}

export function suggestTimers(times: HealthyTimes): Timers | undefined {
  if (times.total.count === 0) return undefined;
  // A transport that cannot see connections counts their time into the first byte's.
  const connectMs = suggest(times.connect.count > 0 ? times.connect : times.silence, FLOORS.connectMs);
  const silenceMs = suggest(times.silence, FLOORS.silenceMs);
  const least = Math.max(FLOORS.totalMs, connectMs + silenceMs, withMargin(times.longestDownloadMs));
  return { connectMs, silenceMs, totalMs: suggest(times.total, least) };
}
