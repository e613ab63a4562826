// A queue's worker has few places, and a job that waits for its host keeps one from all other hosts. So only the jobs
// that will go in a moment wait in place. The rest go back to the queue, spaced so that they return in their turn.
import type { Session } from '../driver/session.js';

/** The longest wait that is worth sitting out in place. */
export const HOLD_MS = 500;
/** When a job that waits in place looks again at its host: soon, since the fleet's news of it comes first. */
const FIRST_LOOK_MS = 25;
const LOOK_MS = 250;
/** A job that has waited this long gives up its place. A lone one stays longer, since its turn may be booked. */
const PLACE_MS = 1000;
const LAST_PLACE_MS = 5000;
/** The spacing of the jobs that return to a host with no known rate. */
const SPACING_MS = 10;
const MOST_LINES = 10_000;

interface Line {
  waiting: number;
  sentAt: number;
  /** When the last of the jobs that were sent back will return. */
  returnsAt: number;
}

export class Backlog {
  readonly #session: Session;
  readonly #lines = new Map<string, Line>();

  constructor(session: Session) {
    this.#session = session;
  }

  /** Takes a place in a host's line. It calls `delay`, perhaps at once, if the job should go. Returns how to leave. */
  enter(host: string, identity: string | undefined, delay: (ms: number) => void): (isSending: boolean) => void {
    const { clock, engine } = this.#session;
    const since = clock.now();
    const line = this.#line(`${host} ${identity}`, since);
    const place = ++line.waiting;
    let stopTimer: (() => void) | undefined;
    let hasLeft = false;
    const leave = (isSending: boolean): void => {
      stopTimer?.();
      if (!hasLeft) line.waiting -= 1;
      if (isSending) line.sentAt = clock.now();
      hasLeft = true;
    };

    const look = (isFirst: boolean): void => {
      const now = clock.now();
      const { paused, waitMs, perSecond } = engine.host(host, now, identity);
      const gap = perSecond ? 1000 / perSecond : 0;
      const pauseMs = paused === 'probing' ? Math.min(waitMs, 2 * HOLD_MS) : waitMs;
      const expectedMs = Math.max(pauseMs, line.sentAt + gap - now) + (Math.min(place, line.waiting) - 1) * gap;
      const isOverdue = now - since > (line.waiting > 1 ? PLACE_MS : LAST_PLACE_MS);
      // A job that the engine would fail, because the pause is too long, must not be delayed instead.
      if (!isOverdue && (expectedMs <= HOLD_MS || (isFirst && paused))) {
        stopTimer = clock.setTimer(isFirst ? (paused ? 0 : FIRST_LOOK_MS) : LOOK_MS, () => look(false));
        return;
      }
      line.returnsAt = Math.max(line.returnsAt + (gap || SPACING_MS), now + Math.max(expectedMs, HOLD_MS));
      leave(false);
      delay(Math.ceil(line.returnsAt - now));
    };
    look(true);
    return leave;
  }

  #line(key: string, now: number): Line {
    if (this.#lines.size >= MOST_LINES && !this.#lines.has(key)) {
      for (const [name, { waiting, returnsAt }] of this.#lines)
        if (waiting === 0 && (returnsAt < now || this.#lines.size > MOST_LINES / 2)) this.#lines.delete(name);
    }
    const line = this.#lines.get(key) ?? { waiting: 0, sentAt: Number.NEGATIVE_INFINITY, returnsAt: 0 };
    this.#lines.set(key, line);
    return line;
  }
}
