// What stands between a client and a simulated host's pages: its limits, and the ban for going over them.
import type { FaultName } from './answers.js';
import { Limiter, limitHeaders, type RateLimit, retryAfterHeader } from './limiter.js';

/** What a host does to a client that goes over its limits. While it lasts, every request is refused. */
export interface Ban {
  /** How long it lasts, which may be `Infinity`. A list gives each ban in turn, and the last repeats. */
  forMs: number | readonly number[];
  /** It begins with this many requests over a limit. Default 1. */
  strikes?: number;
  /** Strikes older than this are forgotten. Default: never. */
  withinMs?: number;
  /** Each request during a ban starts it again. Default false. */
  restarts?: boolean;
  /** This many requests during a ban begin the next one. Default: none do. */
  escalatesAfter?: number;
  /** A status, or a fault such as `'refused'`. Default 429. */
  refuseWith?: number | FaultName;
  /** `true` sends a truthful `Retry-After`, a number sends that many seconds. Default: none. */
  retryAfter?: boolean | number;
}

/** A ban that was begun. Its times are Unix milliseconds. */
export interface BanRecord {
  /** The host whose request began it. */
  host: string;
  at: number;
  until: number;
}

export interface Passage {
  /** The answer, if the request is turned away. */
  refusal?: number | FaultName;
  headers: Record<string, string>;
}

/** The limits' and the ban's state, for one host or for a group. */
export class Gate {
  readonly bans: BanRecord[] = [];
  readonly #start: number;
  readonly #limiters: Limiter[] = [];
  #strikes: number[] = [];
  #askedInBan = 0;

  constructor(start: number) {
    this.#start = start;
  }

  pass(host: string, limits: readonly RateLimit[], ban: Ban | null | undefined, now: number): Passage {
    const current = this.bans.at(-1);
    if (ban && current && now < current.until) {
      this.#askedInBan += 1;
      if (this.#askedInBan >= (ban.escalatesAfter ?? Infinity) && current.until < Infinity) this.#begin(host, ban, now);
      else if (ban.restarts) current.until = now + lengthOf(ban, this.bans.length - 1);
      return this.#banned(ban, now);
    }
    const passage = this.#measure(limits, now);
    if (!ban || passage.refusal === undefined) return passage;
    this.#strikes = [...this.#strikes.filter((at) => now - at < (ban.withinMs ?? Infinity)), now];
    if (this.#strikes.length < (ban.strikes ?? 1)) return passage;
    this.#begin(host, ban, now);
    return this.#banned(ban, now);
  }

  /** A request that one limit refuses uses up none of the others. The limit with the longest wait answers it. */
  #measure(limits: readonly RateLimit[], now: number): Passage {
    const elapsed = now - this.#start;
    const meters = limits.map((limit, index) => {
      this.#limiters[index] ??= new Limiter();
      return { limit, limiter: this.#limiters[index] };
    });
    const isAdmitted = meters.every(({ limit, limiter }) => limiter.hasRoom(limit, elapsed));
    const verdicts = meters
      .map(({ limit, limiter }) => ({ limit, verdict: limiter.take(limit, elapsed, isAdmitted) }))
      .sort((a, b) => a.verdict.resetMs - b.verdict.resetMs);
    const refusing = verdicts.findLast(({ verdict }) => !verdict.allowed)?.limit;
    return {
      refusal: refusing && (refusing.refuseWith ?? 429),
      headers: Object.assign({}, ...verdicts.map(({ limit, verdict }) => limitHeaders(limit, verdict, now))),
    };
  }

  #begin(host: string, ban: Ban, now: number): void {
    this.bans.push({ host, at: now, until: now + lengthOf(ban, this.bans.length) });
    [this.#strikes, this.#askedInBan] = [[], 0];
  }

  #banned(ban: Ban, now: number): Passage {
    const leftMs = (this.bans.at(-1) as BanRecord).until - now;
    return { refusal: ban.refuseWith ?? 429, headers: retryAfterHeader(ban.retryAfter, leftMs) };
  }
}

function lengthOf({ forMs }: Ban, turn: number): number {
  const lengths = [forMs].flat();
  return lengths[Math.min(turn, lengths.length - 1)] as number;
}
