// Adds up attempts.jsonl in one pass, in memory that grows with hosts and not with URLs.

import type { LogRecord } from '../../crawl/store.js';
import type { AttemptEvent } from '../../driver/events.js';
import { isProxyFault, ProxyTally } from '../proxy-health.js';
import { describeAlert, isWorthTelling } from '../view/words.js';
import { Histogram } from './histogram.js';
import type { HealthyTimes } from './timers.js';

export const OUTCOMES = {
  ok: 'Accepted or redirected',
  limited: 'Rate-limited',
  blocked: 'Blocked',
  login: 'Signed out',
  proxy: 'Proxy failed',
  server: 'Server error',
  network: 'Timeout or network fault',
  other: 'Not found, or other',
} as const;

export type Outcome = keyof typeof OUTCOMES;

/** Each is a multiple of the one before, so that slices can be merged. */
const SLICES_MS = [50, 250, 500, 1e3, 5e3, 1e4, 3e4, 6e4, 3e5, 6e5, 18e5, 36e5, 216e5, 864e5];
const MOST_SLICES = 120;
const MOST_ALERTS = 50;

export interface HostTally {
  attempts: number;
  pages: number;
  faults: number;
  causes: Map<string, number>;
  pausedMs: number;
  pausedUntil: number;
}

/** What came of the jobs whose first failure had one cause. */
export interface Rescue {
  rescued: number;
  lost: number;
  retries: number;
  /** From the first failure to the page, over the rescued ones. */
  delayMs: number;
}

function increase<K>(counts: Map<K, number>, key: K, by = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + by);
}

function entry<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as V;
}

const causeOf = (attempt: AttemptEvent): string =>
  isProxyFault(attempt) ? 'proxy_failed' : (attempt.cause ?? attempt.reason);

function outcomeOf(attempt: AttemptEvent): Outcome {
  const cause = causeOf(attempt);
  if (attempt.action === 'accept' || attempt.action === 'follow') return 'ok';
  if (isProxyFault(attempt)) return 'proxy';
  if (cause === 'login_required' || attempt.status === 401) return 'login';
  if (attempt.fault) return 'network';
  if (cause === 'blocked' || cause === 'geo_blocked' || cause === 'forbidden') return 'blocked';
  if (cause === 'rate_limited' || attempt.status === 429) return 'limited';
  return (attempt.status ?? 0) >= 500 || cause === 'server_error' ? 'server' : 'other';
}

export class Tally {
  attempts = 0;
  firstAt: number | undefined;
  /** Time spent running: the gaps between runs are left out. */
  runningMs = 0;
  /** When each run began, in running time. */
  readonly starts: number[] = [];
  sliceMs = SLICES_MS[0] as number;
  slices: Map<Outcome, number>[] = [];
  readonly hosts = new Map<string, HostTally>();
  readonly proxies = new ProxyTally();
  readonly rescues = new Map<string, Rescue>();
  readonly alerts: { atMs: number; text: string }[] = [];
  readonly healthy: HealthyTimes = {
    dns: new Histogram(),
    tcp: new Histogram(),
    tls: new Histogram(),
    connect: new Histogram(),
    firstByte: new Histogram(),
    body: new Histogram(),
    silence: new Histogram(),
    total: new Histogram(),
    longestDownloadMs: 0,
  };
  #lastAt: number | undefined;
  /** When each download that is being resumed began, by its key. */
  readonly #resumed = new Map<string | undefined, number>();
  /** Attempts that were accepted with their body still streaming, by their id. */
  readonly #streaming = new Map<number, { attempt: AttemptEvent; beganAt: number }>();
  readonly #troubled = new Map<string, { cause: string; at: number; retries: number }>();

  constructor(records: Iterable<LogRecord>) {
    for (const record of records) this.#add(record);
    for (const { cause, retries } of this.#troubled.values()) if (retries > 0) this.#rescue(cause).lost += 1;
  }

  #add(record: LogRecord): void {
    const at = 'at' in record && Number.isFinite(record.at) ? record.at : this.#lastAt;
    if (at === undefined) return;
    this.firstAt ??= at;
    this.proxies.add(record);
    if (record.type === 'start') {
      this.starts.push(this.runningMs);
      this.proxies.restart();
      this.#lastAt = at;
      this.#resumed.clear();
      this.#streaming.clear();
    }
    this.runningMs += Math.max(0, at - (this.#lastAt ?? at));
    this.#lastAt = Math.max(at, this.#lastAt ?? at);

    if (record.type === 'attempt') {
      this.#attempt(record);
    } else if (record.type === 'body_end') {
      this.#endBody(record.id, at);
    } else if (record.type === 'alert' && isWorthTelling(record) && this.alerts.length < MOST_ALERTS) {
      this.alerts.push({ atMs: this.runningMs, text: describeAlert(record) });
    } else if (record.type === 'host_paused' || record.type === 'breaker_opened') {
      const host = this.#host(record.host);
      const until = Math.max(host.pausedUntil, at + record.waitMs);
      host.pausedMs += until - Math.max(at, host.pausedUntil);
      host.pausedUntil = until;
    }
  }

  #host(name: string): HostTally {
    return entry(this.hosts, name, () => ({
      attempts: 0,
      pages: 0,
      faults: 0,
      causes: new Map(),
      pausedMs: 0,
      pausedUntil: 0,
    }));
  }

  #rescue(cause: string): Rescue {
    return entry(this.rescues, cause, () => ({ rescued: 0, lost: 0, retries: 0, delayMs: 0 }));
  }

  #attempt(attempt: AttemptEvent): void {
    const outcome = outcomeOf(attempt);
    const host = this.#host(attempt.host);
    this.attempts += 1;
    if (outcome !== 'proxy') host.attempts += 1;
    increase(this.#slice(), outcome);
    const beganAt = this.#resumed.get(attempt.key) ?? attempt.at - attempt.latencyMs;
    const { partial, excused } = attempt.outcome ?? {};
    if (attempt.action === 'retry_now' && (partial || excused)) this.#resumed.set(attempt.key, beganAt);
    else if (attempt.action !== 'follow') this.#resumed.delete(attempt.key);
    if (attempt.action === 'accept') {
      // A request with no key is the engine's own, to check on a suspected block.
      if (attempt.key !== undefined) host.pages += 1;
      if (partial) this.#streaming.set(attempt.id, { attempt, beganAt });
      else this.#time(attempt, beganAt);
    } else if (outcome !== 'ok' && outcome !== 'proxy') {
      host.faults += 1;
      increase(host.causes, causeOf(attempt));
    }
    if (attempt.action !== 'follow') this.#follow(attempt);
  }

  #slice(): Map<Outcome, number> {
    while (this.runningMs / this.sliceMs >= MOST_SLICES) {
      const wider = SLICES_MS.find((ms) => ms > this.sliceMs) ?? this.sliceMs * 2;
      const merged: Tally['slices'] = [];
      this.slices.forEach((slice, index) => {
        const into = Math.floor((index * this.sliceMs) / wider);
        merged[into] ??= new Map();
        for (const [outcome, attempts] of slice) increase(merged[into], outcome, attempts);
      });
      [this.slices, this.sliceMs] = [merged, wider];
    }
    const index = Math.floor(this.runningMs / this.sliceMs);
    this.slices[index] ??= new Map();
    return this.slices[index];
  }

  /** A streamed body's attempt was logged when only its start had been read. */
  #endBody(id: number, at: number): void {
    const { attempt, beganAt = at } = this.#streaming.get(id) ?? {};
    if (!attempt) return;
    this.#streaming.delete(id);
    const { timings, latencyMs } = attempt;
    const restMs = at - attempt.at;
    const whole = {
      ...attempt,
      at,
      latencyMs: latencyMs + restMs,
      timings: { ...timings, bodyMs: (timings?.bodyMs ?? 0) + restMs },
    };
    this.#time(whole, beganAt);
  }

  #time({ timings = {}, latencyMs, at, outcome }: AttemptEvent, beganAt: number): void {
    const { dnsMs, connectMs, tlsMs, firstByteMs, bodyMs, longestSilenceMs } = timings;
    const add = (times: Histogram, ms: number | undefined): void => {
      if (typeof ms === 'number') times.add(ms);
    };
    const { healthy } = this;
    add(healthy.dns, dnsMs);
    add(healthy.tcp, connectMs);
    add(healthy.tls, tlsMs);
    add(healthy.connect, connectMs === undefined ? undefined : (dnsMs ?? 0) + connectMs + (tlsMs ?? 0));
    add(healthy.firstByte, firstByteMs);
    add(healthy.body, bodyMs);
    add(healthy.silence, Math.max(firstByteMs ?? latencyMs, longestSilenceMs ?? 0));
    add(healthy.total, latencyMs);
    if (outcome?.partial || beganAt < at - latencyMs)
      healthy.longestDownloadMs = Math.max(healthy.longestDownloadMs, at - beganAt);
  }

  /** Follows a job from its first failure to its end, over later passes and runs too. */
  #follow(attempt: AttemptEvent): void {
    const { key } = attempt;
    if (key === undefined) return;
    const trouble = this.#troubled.get(key);
    if (!trouble) {
      const final = attempt.action === 'accept' || attempt.action === 'give_up';
      if (!final) this.#troubled.set(key, { cause: causeOf(attempt), at: this.runningMs, retries: 0 });
      return;
    }
    const rescue = this.#rescue(trouble.cause);
    trouble.retries += 1;
    rescue.retries += 1;
    if (attempt.action !== 'accept') return;
    rescue.rescued += 1;
    rescue.delayMs += this.runningMs - trouble.at;
    this.#troubled.delete(key);
  }
}
