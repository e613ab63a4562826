// A long wait as an event, and as the line that a crawl logs when nobody listens.
import type { LongWaitEvent } from '../driver/events.js';
import type { LongWait } from '../engine/queue.js';

export function longWaitEvent({ type, jobs, ...wait }: LongWait, at: number): LongWaitEvent {
  return { type, at, ...wait, waitMs: wait.until - at, urls: jobs };
}

const time = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

export function warnOfLongWait({ host, reason, waitMs, until, urls, mayBeMore, endsAt }: LongWaitEvent): void {
  const behind = `${urls}${mayBeMore ? ' or more' : ''} ${urls === 1 && !mayBeMore ? 'URL waits' : 'URLs wait'}`;
  console.warn(
    `forbear: ${host} is paused for ${Math.round(waitMs / 1000)} s (${reason}), until ${time(until)}. ${behind} for it, and should be done by about ${time(endsAt)}`,
  );
}
