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
}

export interface Timers {
  connectMs: number;
  silenceMs: number;
  totalMs: number;
}

/** A lost SYN is sent again after 1 s, so a shorter connect timer would fail on one dropped packet. */
const FLOORS: Timers = { connectMs: 2000, silenceMs: 2000, totalMs: 10_000 };

function suggest(times: Histogram, floor: number): number {
  return Math.max(floor, Math.ceil((times.percentile(SHARE) * MARGIN) / 1000) * 1000);
}

export function suggestTimers(times: HealthyTimes): Timers | undefined {
  if (times.total.count === 0) return undefined;
  // A transport that cannot see connections counts their time into the first byte's.
  const connectMs = suggest(times.connect.count > 0 ? times.connect : times.silence, FLOORS.connectMs);
  const silenceMs = suggest(times.silence, FLOORS.silenceMs);
  return { connectMs, silenceMs, totalMs: Math.max(suggest(times.total, FLOORS.totalMs), connectMs + silenceMs) };
}
