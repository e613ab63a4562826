// What a crawl keeps outside itself, so that it can be stopped at any moment and go on. Nothing here holds a secret.
import type { Spool } from '../driver/download.js';
import type { AttemptRecord } from '../driver/events.js';
import type { HostState, Job, Junk, Reason } from '../types.js';
import type { JunkTally } from './junk.js';
import type { KeySet } from './key-set.js';
import type { Changes } from './options.js';

/** A request as it is stored. */
export interface StoredJob {
  key: string;
  url: string;
  /** Absent for GET. */
  method?: string;
  /** By their names in lower case. */
  headers?: Record<string, string>;
  /** Those names that were written otherwise, as they were. */
  headerNames?: string[];
  body?: string;
  /** In place of `body`, for bytes. */
  bodyBase64?: string;
  idempotent?: boolean;
  identity?: string;
  data?: unknown;
  /** How many links lead to it from the input. Absent for 0. */
  depth?: number;
  /** A sitemap of another site listed it, so it is sent without the secret ones of the crawl's fixed `headers`. */
  offSite?: true;
  /** It had a password or a secret header, which were left out. It is sent only when the input gives it again. */
  secrets?: true;
}

/** Why a URL failed: the engine's reason, or one of the crawl's own. */
export type FailureReason = Reason | 'handler_failed' | 'secrets_missing';

/** A URL that failed. It is a line of `failed.jsonl`, and can be given to `crawl` as a request. */
export interface Failure extends StoredJob {
  reason: FailureReason;
  /** What the last attempt came to, where that is not the reason: the `timeout` behind `attempts_spent`, say. */
  cause?: Reason;
  status?: number;
  /** The message of what was thrown. */
  error?: string;
  /** In Unix seconds. */
  at: number;
  attempts: number;
  /** It is a dead letter: it may work later. */
  retryable: boolean;
  /** It should not be tried before this time, in Unix milliseconds. */
  notBefore?: number;
  /** It has had its second pass. */
  requeued?: true;
  /** Where the store put the response. */
  evidence?: string;
  /** Its last response was junk. */
  junk?: Junk;
}

/** A response up to its body. */
export interface ResponseHead {
  /** The final URL. */
  url: string;
  status: number;
  statusText: string;
  /** Names are in lower case, and secret headers are left out. */
  headers: [name: string, value: string][];
}

/** How far an unfinished job has got. Times are Unix milliseconds. */
export interface Tries extends Pick<Job, 'attempts' | 'rank' | 'memo' | 'patientFrom'> {
  /** When it was stored. */
  at?: number;
  /** The end of its own wait. */
  notBefore?: number;
  /** From `at` to `notBefore`, so that damage to one of the three shows. */
  waitMs?: number;
}

/** What tells a server which copy of a page the store has. `url` is the one that they came from. */
export interface Validators {
  url: string;
  etag?: string;
  lastModified?: string;
}

/** What an earlier run left. */
export interface Saved {
  /** The keys of the URLs that are done. */
  done: Iterable<string> | KeySet;
  failed: Iterable<Failure>;
  junk?: JunkTally;
  /** Added. Those that are done or failed, and repeats, are passed over. */
  pending: Iterable<StoredJob>;
  /** The keys last marked by `sending(key, true)`. */
  sending: ReadonlySet<string>;
  /** What `tried` was last told of each job that has not since been done or failed. */
  tries?: ReadonlyMap<string, Tries>;
  hosts: Iterable<{ at: number; state: HostState }>;
  /** The store keeps it up to date. */
  changes?: Changes;
  /** What the user should know of it, such as damage. */
  warnings?: string[];
}

/** A response that was accepted proved to be no page: the rest of its streamed body failed, or its hold was rejected. */
export interface Withdrawal {
  type: 'withdrawn';
  at: number;
  /** The `id` of the attempt that was accepted. */
  id: number;
  key: string;
  url: string;
  reason: Reason;
}

export type LogRecord =
  AttemptRecord | Withdrawal | { type: 'evidence'; at: number; key: string; url: string; evidence: string };

type Later<T> = T | Promise<T>;

/** Takes one page's body. `commit` or `discard` ends it. */
export interface PageWriter {
  write(chunk: Uint8Array): Later<void>;
  /** The URL is done, and no longer failed. */
  commit(details: { at: number; attempts: number; junk?: Junk }): Later<void>;
  discard(): Later<void>;
}

declare const opaque: unique symbol;

/** Where a crawl keeps its progress: `folderStore(dir)` or `extensionStore()`. Its methods are for `crawl` alone. */
export interface Store {
  readonly [opaque]?: 'store';
  // `add`, `host` and `log` may gather their records, but must keep them before a later `commit`, `fail` or `sending`
  // returns. If any method throws, the crawl stops and rejects with that error, and no URL is charged for it.
  /** @internal With `refreshUpTo`, what was done by that Unix time in milliseconds is pending again. */
  open(run?: { refreshUpTo?: number; hasOnPage?: boolean }): Later<Saved>;
  /** @internal */
  add(job: StoredJob): void;
  /** @internal A request that must not be repeated is about to go out (`true`), or had no effect (`false`). */
  sending(key: string, mayTakeEffect: boolean): Later<void>;
  /** @internal With `isSpooled`, the job's spool has the start of this body. Either way the page takes its place. */
  page(job: StoredJob, head: ResponseHead, isSpooled?: boolean): Later<PageWriter>;
  /** @internal Where the start of a job's body is kept, so that a later run can resume it. */
  spool?(key: string): Spool;
  /** @internal Those of the page that a pending job had before a refresh. */
  validators?(key: string): Validators | undefined;
  /** @internal That page is still good, so the job is done. */
  unchanged?(key: string, details: { at: number; attempts: number }): void;
  /** @internal Keeps a response for a person to look at, and says where. */
  evidence(key: string, head: ResponseHead, body: Uint8Array): Later<string | undefined>;
  /** @internal It replaces any earlier failure with the same key. */
  fail(failure: Failure): Later<void>;
  /**
   * @internal
   * A job has spent an attempt, or a failure is being tried again. Without this, each run starts a job afresh, so a
   * crawl that is stopped at every long wait would never give up.
   */
  tried?(key: string, tries: Tries): void;
  /** @internal */
  host(state: HostState, at: number): void;
  /** @internal Every send and its outcome. A store that has no use for them leaves this out. */
  log?(record: LogRecord): void;
  /** @internal `isFinished` says that the crawl has run to its end. */
  close(isFinished?: boolean): Later<void>;
}
