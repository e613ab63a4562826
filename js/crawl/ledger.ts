// Accounts for every URL: each is seen once, and is then pending, done or failed.
import type { Clock } from '../clock.js';
import type { EngineEvent } from '../types.js';
import { KeySet } from './key-set.js';
import type { CrawlOptions, CrawlSummary } from './options.js';
import type { Failure, Saved, StoredJob, Tries } from './store.js';
import { newTask, type Prepared, requestOf, type Task, triesOf } from './task.js';

export type Verdict = Pick<Failure, 'reason' | 'retryable'> & Partial<Failure>;

type Entry = Pick<Task, 'stored'> & Partial<Task>;

interface DeadLetter {
  failure: Failure;
  secrets: Task['secrets'];
}

export interface LedgerContext {
  options: CrawlOptions;
  /** The engine's word on whether a dead letter is due soon enough for another pass. */
  waitsFor(failure: Failure): boolean;
  now(): number;
  setTimer: Clock['setTimer'];
  enqueue(task: Task): void;
  /** The crawl does not end before this work has, and stops if it fails. */
  track(work: () => Promise<void>): void;
  stop(error: unknown): void;
}

/** New URLs come in bursts, so `onProgress` hears of them together. */
const TELL_OF_NEW_MS = 100;
const SECRETS_MISSING = 'its password or secret header is never stored; give the URL again, with them, in the input';

export class Ledger {
  hasLostLinks = false;
  #isClosed = false;
  #toldTotal = 0;
  #stopTelling: (() => void) | undefined;
  readonly #context: LedgerContext;
  readonly #seen = new KeySet();
  /** From the store, until each job has been started. */
  #tries = new Map<string, Tries>();
  #done = 0;
  #failed = 0;
  /** Failures that are being tried again. They count as pending, but the store has them as failed until they succeed. */
  #reopened = 0;
  readonly #deadLetters = new Set<DeadLetter>();
  /** Dead letters that reached nobody, with no answer yet to a request sent after them. */
  #unreached: { at: number; letter: DeadLetter }[] = [];
  #isOffline = false;
  /** Stored jobs that can go on only if the input brings their secrets again. */
  readonly #withoutSecrets = new Map<string, { stored: StoredJob; earlier?: Failure; failed?: true }>();

  constructor(context: LedgerContext) {
    this.#context = context;
  }

  progress(): CrawlSummary {
    const total = this.#seen.size;
    return { total, done: this.#done, failed: this.#failed, pending: total - this.#done - this.#failed };
  }

  /** The counts as the store has them. */
  summary(): CrawlSummary {
    const { total, done, failed, pending } = this.progress();
    return { total, done, failed: failed + this.#reopened, pending: pending - this.#reopened };
  }

  get hasWorkLeft(): boolean {
    return this.progress().pending > 0 || this.#deadLetters.size > 0;
  }

  restore({ done, failed, pending, sending, tries }: Saved): void {
    this.#tries = new Map(tries);
    const { retryFailed, requeue } = this.#context.options;
    for (const key of done) this.#seen.add(key);
    this.#done = this.#seen.size;
    for (const failure of failed) {
      this.#seen.add(failure.key);
      this.#failed += 1;
      if (sending.has(failure.key) && failure.retryable) {
        this.#reopenCounts();
        this.#giveUpUnknown({ stored: requestOf(failure), earlier: failure });
      } else if (tries?.has(failure.key)) {
        this.#reopen(failure, undefined);
      } else if (typeof retryFailed === 'function' ? retryFailed(failure) : retryFailed && failure.retryable) {
        this.#reopen(failure, undefined);
      } else if (failure.reason === 'secrets_missing') {
        this.#withoutSecrets.set(failure.key, { stored: requestOf(failure), earlier: failure, failed: true });
      } else if (!retryFailed && requeue !== false && failure.retryable && !failure.requeued) {
        // One with secrets gets its second pass when the input names it.
        if (failure.secrets) this.#withoutSecrets.set(failure.key, { stored: failure, earlier: failure, failed: true });
        else this.#deadLetters.add({ failure, secrets: undefined });
      }
    }
    for (const stored of pending) {
      this.#seen.add(stored.key);
      if (sending.has(stored.key)) this.#giveUpUnknown({ stored });
      else this.#start(stored, undefined);
    }
  }

  /** Takes in a link. A fault of the store stops the crawl, and is not thrown at the handler as if it were its own. */
  add(prepared: Prepared): boolean {
    if (this.#isClosed) throw new Error('add() was called after the crawl ended; call it before onPage resolves');
    try {
      return this.take(prepared);
    } catch (error) {
      this.hasLostLinks = true;
      this.#context.stop(error);
      return false;
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#stopTelling?.();
  }

  /** Takes in a request. Returns whether it is new. */
  take({ stored, secrets, problem }: Prepared): boolean {
    if (this.#seen.has(stored.key)) {
      const waiting = this.#withoutSecrets.get(stored.key);
      if (waiting && secrets) {
        this.#withoutSecrets.delete(stored.key);
        if (waiting.failed) this.#reopen(waiting.earlier as Failure, secrets);
        else this.#start(stored, secrets, waiting.earlier);
      }
      return false;
    }
    this.#seen.add(stored.key);
    this.#context.options.store?.add(stored);
    this.#tellSoon();
    if (problem) this.#context.track(() => this.fail({ stored }, { ...problem, retryable: false }));
    else this.#start(stored, secrets);
    return true;
  }

  done(task: Task): void {
    this.#done += 1;
    if (task.earlier) this.#reopened -= 1;
    this.#tell();
  }

  async fail(entry: Entry, given: Verdict): Promise<void> {
    // A POST whose redirect led nowhere is no dead letter: starting it again would repeat the POST.
    const isUnknown = given.retryable && entry.mayHaveEffect;
    const verdict: Verdict = isUnknown ? { ...given, reason: 'outcome_unknown', retryable: false } : given;
    const { options, now } = this.#context;
    const { stored, earlier, last, secrets } = entry;
    // A second pass that sent nothing has only the first one's news.
    const { cause = last ? undefined : earlier?.reason, status, error, evidence } = last ?? earlier ?? {};
    const known = Object.entries({ cause, status, error, evidence: evidence ?? earlier?.evidence, ...verdict });
    const failure = {
      url: stored.url,
      reason: verdict.reason,
      at: Math.floor(now() / 1000),
      attempts: attemptsOf(entry),
      ...Object.fromEntries(
        known.filter(([name, value]) => value !== undefined && (name !== 'cause' || value !== verdict.reason)),
      ),
      retryable: verdict.retryable,
      ...(earlier && (earlier.requeued || !entry.isExcused) && { requeued: true }),
      ...(stored as Omit<StoredJob, 'url'>),
    } as Failure;
    await options.store?.fail(failure);
    this.#failed += 1;
    if (earlier) this.#reopened -= 1;
    const hasSecrets = !stored.secrets || secrets !== undefined;
    const letter = { failure, secrets };
    if (failure.retryable && hasSecrets) {
      if (!failure.requeued && options.requeue !== false) this.#deadLetters.add(letter);
      if (entry.unreachedAt !== undefined && !entry.isExcused) {
        if (this.#isOffline) this.#excuse(letter);
        else this.#unreached.push({ at: entry.unreachedAt, letter });
      }
    }
    options.onFailure?.(failure);
    this.#tell();
  }

  /** Notes an attempt. It takes a few to show that our own network is down, and URLs lost to those get another go. */
  attempted(task: Task, sentAt: number, isAnswered: boolean, events: readonly EngineEvent[]): void {
    task.unreachedAt = isAnswered ? undefined : this.#context.now();
    if (isAnswered) {
      this.#isOffline = false;
      if (this.#unreached.length > 0) this.#unreached = this.#unreached.filter(({ at }) => at > sentAt);
    } else if (events.some(({ type }) => type === 'network_down')) {
      this.#isOffline = true;
      for (const { letter } of this.#unreached.splice(0)) this.#excuse(letter);
    }
  }

  /** Call it when the input has ended and nothing is left to do. It may start more. */
  wrapUp(): void {
    const orphans = [...this.#withoutSecrets.values()].filter(({ failed }) => !failed);
    const deadLetters = [...this.#deadLetters];
    this.#withoutSecrets.clear();
    this.#deadLetters.clear();
    this.#unreached = [];
    for (const orphan of orphans) {
      this.#context.track(() =>
        this.fail(orphan, { reason: 'secrets_missing', error: SECRETS_MISSING, retryable: true }),
      );
    }
    for (const { failure, secrets } of deadLetters) this.#reopen(failure, secrets);
    if (deadLetters.length > 0) this.#tell();
  }

  #tell(): void {
    this.#toldTotal = this.#seen.size;
    this.#context.options.onProgress?.(this.progress());
  }

  #tellSoon(): void {
    const { options, setTimer, track } = this.#context;
    if (!options.onProgress) return;
    this.#stopTelling ??= setTimer(TELL_OF_NEW_MS, () => {
      this.#stopTelling = undefined;
      if (this.#toldTotal !== this.#seen.size) track(async () => this.#tell());
    });
  }

  #giveUpUnknown(entry: Entry): void {
    const job = { url: entry.stored.url, attempts: 1 };
    this.#context.track(() => this.fail({ ...entry, job }, { reason: 'outcome_unknown', retryable: false }));
  }

  #excuse(letter: DeadLetter): void {
    const { failure, secrets } = letter;
    this.#deadLetters.delete(letter);
    this.#reopenCounts();
    this.#start(requestOf(failure), secrets, { ...failure, attempts: 0, notBefore: undefined }, true);
  }

  #reopenCounts(): void {
    this.#failed -= 1;
    this.#reopened += 1;
  }

  #reopen(failure: Failure, secrets: Task['secrets']): void {
    if (!this.#context.waitsFor(failure)) return;
    this.#reopenCounts();
    this.#start(requestOf(failure), secrets, failure);
  }

  #start(stored: StoredJob, secrets: Task['secrets'], earlier?: Failure, isExcused = false): void {
    const { now, enqueue, track, options } = this.#context;
    if (stored.secrets && !secrets) {
      this.#withoutSecrets.set(stored.key, { stored, earlier });
      return;
    }
    const task = newTask(stored, secrets);
    if (!task) {
      track(() => this.fail({ stored, earlier }, { reason: 'invalid_url', retryable: false }));
      return;
    }
    if (earlier) {
      task.earlier = earlier;
      task.isExcused = isExcused;
      task.notBefore = earlier.notBefore;
      task.job.patientFrom = now();
    }
    const tries = this.#tries.get(stored.key);
    this.#tries.delete(stored.key);
    if (tries) {
      const { notBefore, ...spent } = tries;
      task.notBefore = notBefore;
      Object.assign(task.job, spent);
    } else if (earlier) options.store?.tried?.(stored.key, triesOf(task));
    enqueue(task);
  }
}

/** Over both passes. */
export function attemptsOf({ earlier, job }: Entry): number {
  return (earlier?.attempts ?? 0) + (job?.attempts ?? 0);
}
