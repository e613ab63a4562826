// What the views know of a run: counts, speed, paused hosts and alerts.
import type { CrawlSummary } from '../../crawl/options.js';
import type { ForbearEvent } from '../../driver/events.js';
import { type ProxyHealth, ProxyTally } from '../proxy-health.js';
import { describeAlert, isWorthTelling } from './words.js';

const RATE_WINDOW_MS = 15_000;
/** From this `Crawl-delay` on, it is the delay and not the server that sets the speed. */
const STEADY_DELAY_MS = 1000;
const ALERT_SHOWN_MS = 120_000;
const ALERTS_SHOWN = 3;

export interface Pause {
  host: string;
  reason: string;
  until: number;
  /** For a long one. */
  behind?: { urls: number; mayBeMore: boolean; endsAt: number };
}

export interface Status extends CrawlSummary {
  /** The list is still being read, and its length is not known. */
  growing: boolean;
  elapsedMs: number;
  perSecond: number;
  leftMs: number | undefined;
  /** The longest first. */
  paused: Pause[];
  alerts: string[];
  offline: boolean;
  proxies?: ProxyHealth[];
}

export class Watch {
  /** How many URLs the list has that the crawl has not taken yet, if that is known. */
  unread: (known: number) => number | undefined = () => 0;
  readonly proxies = new ProxyTally();
  #progress: CrawlSummary | undefined;
  readonly #startedAt: number;
  readonly #paused = new Map<string, Pause>();
  #alerts: { text: string; at: number }[] = [];
  #offline = false;
  /** Each host's `Crawl-delay`, and how many of the pages so far were on such a host. */
  readonly #delays = new Map<string, { delayMs: number; pages: number }>();
  #pages = 0;
  /** By this run alone. */
  #settled = 0;
  readonly #samples: { at: number; settled: number }[];

  constructor(now: number) {
    this.#startedAt = now;
    this.#samples = [{ at: now, settled: 0 }];
  }

  progress(progress: CrawlSummary): void {
    const before = this.#progress ?? progress;
    this.#settled += progress.done - before.done + Math.max(0, progress.failed - before.failed);
    this.#progress = progress;
  }

  pause(pause: Pause): void {
    if (pause.until > (this.#paused.get(pause.host)?.until ?? 0)) this.#paused.set(pause.host, pause);
  }

  event(event: ForbearEvent, now: number): void {
    this.proxies.add(event);
    if (event.type === 'host_paused') {
      this.pause({ host: event.host, reason: event.reason, until: now + event.waitMs });
    } else if (event.type === 'crawl_delay') {
      this.#delays.set(event.host, { delayMs: event.delayMs, pages: this.#delays.get(event.host)?.pages ?? 0 });
    } else if (event.type === 'attempt' && event.key !== undefined) {
      const delay = this.#delays.get(event.host);
      if (delay) delay.pages += 1;
      this.#pages += 1;
    } else if (event.type === 'breaker_opened') {
      this.pause({ host: event.host, reason: 'breaker_open', until: now + event.waitMs });
    } else if (event.type === 'long_wait') {
      const { host, reason, waitMs, urls, mayBeMore, endsAt, at } = event;
      this.#paused.set(host, {
        host,
        reason,
        until: now + waitMs,
        behind: { urls, mayBeMore, endsAt: endsAt - at + now },
      });
    } else if (event.type === 'alert' && isWorthTelling(event)) {
      this.#alerts = [...this.#alerts, { text: describeAlert(event), at: now }].slice(-ALERTS_SHOWN);
    } else if (event.type === 'network_down' || event.type === 'network_up') {
      this.#offline = event.type === 'network_down';
    }
  }

  #perSecond(now: number): number {
    const samples = this.#samples;
    samples.push({ at: now, settled: this.#settled });
    while (now - (samples[1]?.at ?? now) >= RATE_WINDOW_MS) samples.shift();
    const { at, settled } = samples[0] as (typeof samples)[number];
    return now > at ? ((this.#settled - settled) * 1000) / (now - at) : 0;
  }

  status(now: number): Status {
    for (const [host, { until }] of this.#paused) if (until <= now) this.#paused.delete(host);
    const paused = [...this.#paused.values()].sort((a, b) => b.until - a.until);
    const unread = this.unread(this.#progress?.total ?? 0);
    const { done = 0, failed = 0, pending: queued = 0 } = this.#progress ?? {};
    const pending = queued + (unread ?? 0);
    const perSecond = this.#perSecond(now);
    let leftMs = unread !== undefined && perSecond > 0 ? Math.ceil(pending / perSecond) * 1000 : undefined;
    // Where every page has been on one host, its delay gives a better figure than the few pages of the last seconds.
    for (const { delayMs, pages } of this.#delays.values()) {
      if (pages === this.#pages && unread !== undefined && delayMs >= STEADY_DELAY_MS) leftMs = pending * delayMs;
    }
    // The last seconds' speed says nothing of a host that goes by fits and starts.
    for (const { behind } of paused) if (behind) leftMs = Math.max(leftMs ?? 0, behind.endsAt - now);
    return {
      total: done + failed + pending,
      done,
      failed,
      pending,
      growing: unread === undefined,
      elapsedMs: now - this.#startedAt,
      perSecond,
      leftMs,
      paused,
      alerts: this.#alerts.filter(({ at }) => now - at < ALERT_SHOWN_MS).map(({ text }) => text),
      offline: this.#offline,
      proxies: this.proxies.all,
    };
  }
}
