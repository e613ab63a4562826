// Runs a crawl in slices, one at a time, with an alarm set whenever work is left.

import { checkOptions, checkUrls } from '../crawl/check.js';
import type { CrawlInput, CrawlOptions } from '../crawl/options.js';
import { Run } from '../crawl/run.js';
import type { Failure } from '../crawl/store.js';
import { checkFunctions } from '../driver/session.js';
import { describe } from '../engine/convert.js';
import { Engine } from '../engine.js';
import { Alarm } from './alarm.js';
import { Slice, type SliceSetup } from './slice.js';
import { type ExtensionStore, extensionStore } from './store.js';
import { withShortTimers } from './timers.js';

const SLICE_MS = 240_000;
/** A call to the browser this often keeps the worker alive during a slice. */
const HEARTBEAT_MS = 10_000;
/** A full disk is not soon mended, and each try costs the hosts requests. */
const AFTER_ERROR_MS = 300_000;

const NOT_TAKEN = ['signal', 'maxTimeMs', 'retryFailed', 'engine', 'clock'] as const;

/** A page that was refused for want of a login may be served now: the user may have signed in since. */
const mayWorkNow = ({ retryable, reason, status }: Failure): boolean =>
  retryable || (reason !== 'outcome_unknown' && (reason === 'login_required' || status === 401));

export interface ExtensionCrawlerOptions extends Omit<CrawlOptions, 'store' | (typeof NOT_TAKEN)[number]> {
  /** Default: `extensionStore()`. */
  store?: ExtensionStore;
  /** How long it starts new requests before it lets the worker rest until the next alarm. Default: 4 minutes. */
  sliceMs?: number;
  /** Gets an error of the store or of a callback. The crawl is tried again in 5 minutes. Default: `console.error`. */
  onError?(error: unknown): void;
}

export interface ExtensionCrawler {
  readonly store: ExtensionStore;
  /** Queues URLs. Resolves once they are stored, to how many of them were new. */
  add(urls: Iterable<CrawlInput>): Promise<number>;
  /** Queues the dead letters again, and the pages that wanted a login. It first lets the requests under way end. */
  retryFailed(): Promise<void>;
  /**
   * Tries a paused host now, as when the user has signed in or passed a check. It takes a name or a URL, and first lets
   * the requests under way end. Resolves to `false`, with nothing sent, inside a wait that the server asked for.
   */
  tryNow(host: string): Promise<boolean>;
  /** Stops the crawl and forgets every URL. Hosts stay paused. */
  clear(): Promise<void>;
}

class Crawler implements ExtensionCrawler {
  readonly store: ExtensionStore;
  readonly #options: CrawlOptions;
  readonly #sliceMs: number;
  readonly #onError: (error: unknown) => void;
  readonly #alarm: Alarm;
  /** `over` resolves when the slice has ended and the alarm is set for what it left. */
  #current: { slice: Slice; over: Promise<void> } | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(given: ExtensionCrawlerOptions) {
    checkOptions(given);
    const { store = extensionStore(), sliceMs = SLICE_MS, onError = console.error, ...options } = given;
    checkFunctions({ onError });
    for (const name of NOT_TAKEN) if (name in options) throw new TypeError(`extensionCrawler() takes no ${name}`);
    if (typeof store.flush !== 'function') throw new TypeError('store must come from extensionStore()');
    if (!(typeof sliceMs === 'number' && sliceMs > 0))
      throw new TypeError(`sliceMs must be a number above 0, not ${describe(sliceMs)}`);
    this.store = store;
    this.#options = withShortTimers({ ...options, store }, (each) => new Run(each).policy);
    this.#sliceMs = sliceMs;
    this.#onError = onError;
    this.#alarm = new Alarm(`forbear:${store.name}`, () => this.#wake());
    this.#wake();
  }

  async add(urls: Iterable<CrawlInput>): Promise<number> {
    checkUrls(urls);
    const list = [...urls];
    return this.#inTurn(async () => {
      const added = this.#current?.slice.add(list) ?? (await this.#start(list));
      await this.store.flush();
      return added;
    });
  }

  retryFailed(): Promise<void> {
    return this.#inTurn(async () => {
      this.#current?.slice.finish();
      await this.#start([], { retryFailed: mayWorkNow });
      await this.store.flush();
    });
  }

  async tryNow(host: string): Promise<boolean> {
    if (typeof host !== 'string') throw new TypeError(`host must be a name or a URL, not ${describe(host)}`);
    // It throws for a name that is none, which must not end a slice.
    new Engine().host(host, Date.now());
    return this.#inTurn(async () => {
      let isTried = false;
      this.#current?.slice.finish();
      await this.#start([], {}, (run) => {
        isTried = run.tryNow(host);
      });
      await this.store.flush();
      return isTried;
    });
  }

  clear(): Promise<void> {
    return this.#inTurn(async () => {
      this.#current?.slice.abort();
      await this.#current?.over;
      await this.store.clear();
      await this.#alarm.clear();
    });
  }

  #wake(): void {
    // The slice's error goes to `onError`.
    this.#inTurn(async () => this.#current ?? (await this.#start([]))).catch(() => undefined);
  }

  #inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => undefined);
    return done;
  }

  async #start(urls: CrawlInput[], extra?: CrawlOptions, onBegin?: SliceSetup['onBegin']): Promise<number> {
    await this.#current?.over;
    // First, so that there is never work in the store and no alarm.
    await this.#alarm.set().catch((error) => {
      this.#onError(error);
      throw error;
    });
    const slice = new Slice(
      { ...this.#options, ...extra },
      {
        ms: this.#sliceMs,
        first: urls,
        onBegin,
        awaitLogin: (wanted) => this.store.awaitLogin(wanted),
      },
    );
    this.#current = { slice, over: this.#attend(slice) };
    return slice.begun;
  }

  async #attend(slice: Slice): Promise<void> {
    const heartbeat = setInterval(() => this.#alarm.set().catch(this.#onError), HEARTBEAT_MS);
    const report = (error: unknown): void => queueMicrotask(() => this.#onError(error));
    const { wakeAt } = await slice.ended.catch((error) => {
      report(error);
      return { wakeAt: Date.now() + AFTER_ERROR_MS };
    });
    clearInterval(heartbeat);
    await (wakeAt === undefined ? this.#alarm.clear() : this.#alarm.set(wakeAt)).catch(report);
    this.#current = undefined;
  }
}

/**
 * A crawl that goes on by itself, however often the browser stops the worker. It takes the options of `crawl`.
 * Call it at the top level of the worker, so that its alarm finds a listener.
 */
export function extensionCrawler(options: ExtensionCrawlerOptions = {}): ExtensionCrawler {
  return new Crawler(options);
}
