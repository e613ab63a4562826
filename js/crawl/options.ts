import type { FetchOptions } from '../driver/client.js';
import type { Junk } from '../types.js';
import type { HeadersInit } from '../web-types.js';
import type { JunkCounts } from './junk.js';
import type { Failure, Store } from './store.js';

/** A request with more to it than a URL. */
export interface CrawlRequest {
  url: string | URL;
  /** Default: GET. */
  method?: string;
  headers?: HeadersInit;
  body?: string | Uint8Array | URLSearchParams;
  /** Whether sending it twice is harmless. Default: by its method. */
  idempotent?: boolean;
  /** The proxy or account that sends it. */
  identity?: string;
  /** Names it in stores and evidence. Requests with one key are fetched once. Default: a hash of method, URL and body. */
  key?: string;
  /** Any JSON of up to 64 KB. It is stored with the job, and comes back with its page or failure. It is no part of the key. */
  data?: unknown;
}

export type CrawlInput = string | URL | CrawlRequest;

export interface PageContext {
  /** The URL as it was given. `response.url` is the final one. */
  url: string;
  key: string;
  /** The request's `data`. */
  data: unknown;
  /** 0 for the input, and one more for each link that was added on the way here. */
  depth: number;
  /** Only if the page is junk, such as an empty script shell or "not found" sent as a 200. */
  junk?: Junk;
  /**
   * Queues a link, which may be relative to this page. Returns `false`, and does nothing, if it has been seen before,
   * is out of `scope` or is no `http` or `https` URL.
   */
  add(link: CrawlInput): boolean;
}

/** What a refresh has found, over all its runs. `gone` is part of `failed`, and the others are parts of `done`. */
export interface Changes {
  /** Pages that the store did not have. */
  new: number;
  changed: number;
  /** Answered with 304. */
  unchanged: number;
  /** Sent whole, with the bytes that the store had. */
  resent: number;
  /** Stored pages that now get a 404 or a 410. */
  gone: number;
}

/**
 * `total` is always `done + failed + pending`. It counts each URL once, and includes earlier runs on the same store.
 * The counts of `Changes` are there only with `refresh`.
 */
export interface CrawlSummary extends Partial<Changes> {
  total: number;
  done: number;
  failed: number;
  pending: number;
  /** Only when the crawl was stopped with work left: the Unix time in milliseconds at which it can next send. */
  wakeAt?: number;
  /** Only when there is any: the URLs that gave junk. They are among `done` if flagged, and `failed` if rejected. */
  junk?: JunkCounts;
}

export interface CrawlOptions extends FetchOptions {
  /** Gets each accepted response, at least once. The URL is done when it resolves, and fails if it throws. */
  onPage?(response: Response, context: PageContext): unknown;
  /** Gets each URL that fails. A dead letter comes again if its second pass fails too. */
  onFailure?(failure: Failure): void;
  /** Called at the start, whenever a URL is done or has failed, and soon after new ones are queued. */
  onProgress?(progress: CrawlSummary): void;
  /** The most URLs at once, over all hosts. A URL counts until its `onPage` resolves. Default: 32. */
  concurrency?: number;
  /** Headers for every request, or a function that is asked before each attempt, with the job's first URL. They are never stored. */
  headers?: HeadersInit | ((url: string) => HeadersInit | undefined | Promise<HeadersInit | undefined>);
  /** Where progress is kept, such as `folderStore(dir)`. A crawl goes on from what it holds. Default: memory. */
  store?: Store;
  /** Whether dead letters get a second pass at the end. Default: `true`. */
  requeue?: boolean;
  /** Which of the store's failures to try again: `true` for those that are `retryable`, or a test. Default: none. */
  retryFailed?: boolean | ((failure: Failure) => boolean);
  /** The product token, such as `'mybot'`, for which to obey each origin's robots.txt. `true` obeys `*`. Default: off. */
  robots?: string | boolean;
  /** Whether to go to an added link or a redirect's target. `from` is the URL that led to it. Default: to all. */
  scope?(url: string, context: { depth: number; from: string }): boolean;
  /** Asks again for the pages of a `folderStore`, with their validators: for all, or for those of some age. Default: off. */
  refresh?: boolean | { olderThanMs: number };
  /** Stops the crawl, which then resolves with the summary. */
  signal?: AbortSignal;
  /** A limit for the whole run. It then stops as for `signal`, and the rest stays pending. Default: none. */
  maxTimeMs?: number;
}

export const OWN_OPTIONS: readonly string[] = [
  'onPage',
  'onFailure',
  'onProgress',
  'concurrency',
  'headers',
  'store',
  'requeue',
  'retryFailed',
  'robots',
  'scope',
  'refresh',
  'signal',
  'maxTimeMs',
] satisfies (keyof CrawlOptions)[];
