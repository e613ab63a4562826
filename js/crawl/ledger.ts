// Accounts for every URL: each is seen once, and is then pending, done or failed.
import type { Caller } from '../driver/caller.js';
import type { Progress } from '../engine/queue.js';
import type { Junk } from '../types.js';
import { strayWarner } from './data.js';
import { JunkTally } from './junk.js';
import { KeySet } from './key-set.js';
import type { Changes, CrawlOptions, CrawlSummary } from './options.js';
import type { Failure, Saved, StoredJob, Tries } from './store.js';
import { jobOf, type Payload, type Prepared, payloadOf, requestOf, sizeOf, type Task, triesOf } from './task.js';

export type Verdict = Pick<Failure, 'reason' | 'retryable'> & Partial<Failure>;

export interface LedgerContext {
  options: CrawlOptions;
  caller: Caller<Payload>;
  /** The crawl does not end before this work has, and stops if it fails. */
  track(work: () => unknown): void;
  stop(error: unknown): void;
}

/** The page that `add` throws this at is a dead letter, so that its links are not lost. */
export class FullError extends RangeError {
  constructor(pending: number) {
    super(
      `the crawl's queue is full: its ${pending} pending URLs take 2.5 GB. Add fewer links, or give this page another try later with retryFailed`,
    );
  }
}

/** New URLs come in bursts, so `onProgress` hears of them together. */
const TELL_OF_NEW_MS = 100;
const SECRETS_MISSING = 'its password or secret header is never stored; give the URL again, with them, in the input';

const failedAt = (failure: Failure | undefined): number | undefined => failure && failure.at * 1000;

export class Ledger {
  hasLostLinks = false;
  #isClosed = false;
  #toldTotal = 0;
  #stopTelling: (() => void) | undefined;
  readonly #context: LedgerContext;
  #seen = new KeySet();
  #junk = new JunkTally();
  readonly #warnOfStrays = strayWarner();
  /** From the store, until each job has been started. */
  #tries = new Map<string, Tries>();
  #changes: Changes | undefined;
  /** Requests that may have gone out, and whose own records the store has lost. The input may bring them again. */
  #strayMarks = new Set<string>();
  #done = 0;
  #failed = 0;
  /** Failures that are being tried again. They count as pending, but the store has them as failed until they succeed. */
  #reopened = 0;
  /** Stored jobs that can go on only if the input brings their secrets again. */
  readonly #withoutSecrets = new Map<string, Task & { isFailed?: true }>();

  constructor(context: LedgerContext) {
    this.#context = context;
  }

  progress(): CrawlSummary {
    const total = this.#seen.size;
    return {
      total,
      done: this.#done,
      failed: this.#failed,
      pending: total - this.#done - this.#failed,
      ...this.#changes,
    };
  }

  /** The counts as the store has them. */
  summary(): CrawlSummary {
    const { total, done, failed, pending } = this.progress();
    const junk = this.#junk.counts();
    const extras = { ...this.#changes, ...(junk && { junk }) };
    return { total, done, failed: failed + this.#reopened, pending: pending - this.#reopened, ...extras };
  }

  restore({ done, failed, pending, sending, tries, changes, junk }: Saved): void {
    if (junk) this.#junk = junk;
    if (this.#context.options.refresh) this.#changes = changes;
    this.#tries = new Map(tries);
    const { retryFailed } = this.#context.options;
    if (done instanceof KeySet) this.#seen = done;
    else for (const key of done) this.#seen.add(key);
    this.#done = this.#seen.size;
    for (const earlier of failed) {
      const { key, reason, retryable, requeued, secrets, notBefore } = earlier;
      const task = { stored: requestOf(earlier), earlier };
      this.#seen.add(key);
      this.#failed += 1;
      if (sending.has(key) && retryable) {
        this.#countReopened();
        this.#push(task, { mayHaveEffect: true, pass: 'second' }, { attempts: 1 });
      } else if (
        tries?.has(key) ||
        (typeof retryFailed === 'function' ? retryFailed(earlier) : retryFailed && retryable)
      ) {
        this.#retry(task);
      } else {
        const awaitsPass = !retryFailed && retryable && !requeued;
        // One with secrets gets its second pass when the input names it.
        if (reason === 'secrets_missing' || (awaitsPass && secrets && this.#context.options.requeue !== false))
          this.#withoutSecrets.set(key, { ...task, isFailed: true });
        else if (awaitsPass) this.#push(task, { pass: 'between', notBefore, at: failedAt(earlier) });
      }
    }
    for (const stored of pending) {
      if (!this.#seen.add(stored.key)) continue;
      if (sending.has(stored.key)) this.#push({ stored }, { mayHaveEffect: true }, { attempts: 1 });
      else this.#start({ stored });
    }
    this.#strayMarks = new Set([...sending].filter((key) => !this.#seen.has(key)));
  }

  /** Takes in a link. A fault of the store stops the crawl, and is not thrown at the handler as if it were its own. */
  add(prepared: Prepared): boolean {
    if (this.#isClosed) throw new Error('add() was called after the crawl ended; call it before onPage resolves');
    if (this.#context.caller.pump.core.isFull() && !this.#seen.has(prepared.stored.key))
      throw new FullError(this.progress().pending);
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
  take({ stored, secrets, problem, strays }: Prepared): boolean {
    if (strays) this.#warnOfStrays(strays);
    if (this.#seen.has(stored.key)) {
      const waiting = this.#withoutSecrets.get(stored.key);
      if (waiting && secrets) {
        this.#withoutSecrets.delete(stored.key);
        const task = { stored, secrets, earlier: waiting.earlier };
        if (waiting.isFailed) this.#retry(task);
        else this.#start(task);
      }
      return false;
    }
    this.#seen.add(stored.key);
    this.#context.options.store?.add(stored);
    this.#tellSoon();
    if (problem) this.#context.track(() => this.fail({ stored }, { ...problem, retryable: false }));
    else if (this.#strayMarks.delete(stored.key))
      this.#push({ stored, secrets }, { mayHaveEffect: true }, { attempts: 1 });
    else this.#start(secrets ? { stored, secrets } : { stored });
    return true;
  }

  /** With no `page`, the stored one is kept, and is junk if it was. */
  done(task: Task, page?: { junk: Junk | undefined }): void {
    if (page) this.#junk.note({ key: task.stored.key, url: task.stored.url, ...page });
    this.#done += 1;
    if (task.earlier) this.#reopened -= 1;
    this.#tell();
  }

  async fail(task: Task, verdict: Verdict): Promise<void> {
    const { options, caller } = this.#context;
    const { stored, earlier } = task;
    const last = task.visit?.last;
    // A second pass that sent nothing has only the first one's news.
    const { cause = last ? undefined : earlier?.reason, status, error, evidence } = last ?? earlier ?? {};
    const junk = verdict.junk ?? (last ? undefined : earlier?.junk);
    const known = Object.entries({ cause, status, error, evidence: evidence ?? earlier?.evidence, ...verdict, junk });
    const failure = {
      url: stored.url,
      reason: verdict.reason,
      at: Math.floor(caller.session.clock.now() / 1000),
      attempts: earlier?.attempts ?? 0,
      ...Object.fromEntries(
        known.filter(([name, value]) => value !== undefined && (name !== 'cause' || value !== verdict.reason)),
      ),
      ...(stored as Omit<StoredJob, 'url'>),
    } as Failure;
    await options.store?.fail(failure);
    this.#junk.note(failure);
    this.#failed += 1;
    if (earlier) this.#reopened -= 1;
    task.earlier = failure;
    options.onFailure?.(failure);
    this.#tell();
  }

  /** The queue has given a failure another pass. */
  reopened({ stored }: Task, progress: Progress): void {
    this.#countReopened();
    this.#context.options.store?.tried?.(stored.key, triesOf(progress));
    this.#tell();
  }

  /** Call it when all else has ended. It fails the jobs whose secrets never came. */
  failOrphans(): void {
    const orphans = [...this.#withoutSecrets.values()].filter(({ isFailed }) => !isFailed);
    this.#withoutSecrets.clear();
    for (const orphan of orphans) {
      const requeued = orphan.earlier && true;
      this.#context.track(() =>
        this.fail(orphan, { reason: 'secrets_missing', error: SECRETS_MISSING, retryable: true, requeued }),
      );
    }
  }

  #tell(): void {
    this.#toldTotal = this.#seen.size;
    this.#context.options.onProgress?.(this.progress());
  }

  #tellSoon(): void {
    const { options, caller, track } = this.#context;
    if (!options.onProgress) return;
    this.#stopTelling ??= caller.session.clock.setTimer(TELL_OF_NEW_MS, () => {
      this.#stopTelling = undefined;
      if (this.#toldTotal !== this.#seen.size) track(() => this.#tell());
    });
  }

  #countReopened(): void {
    this.#failed -= 1;
    this.#reopened += 1;
  }

  #retry(task: Task): void {
    const { pump, session } = this.#context.caller;
    if (!pump.core.isDue(task.stored.url, task.earlier?.notBefore, failedAt(task.earlier), session.clock.now())) return;
    this.#countReopened();
    this.#start(task);
  }

  #start(task: Task): void {
    const { stored, secrets, earlier } = task;
    if (stored.secrets && !secrets) {
      this.#withoutSecrets.set(stored.key, task);
      return;
    }
    const tries = this.#tries.get(stored.key);
    this.#tries.delete(stored.key);
    const {
      notBefore,
      at,
      waitMs: _,
      ...spent
    }: Tries = tries ?? { notBefore: earlier?.notBefore, at: failedAt(earlier) };
    const id = this.#push(task, { notBefore, at, pass: earlier && 'second' }, spent);
    const progress = earlier && !tries && id !== undefined && this.#context.caller.progress(id);
    if (progress) this.#context.options.store?.tried?.(stored.key, triesOf(progress));
  }

  #push(task: Task, progress: Omit<Progress, 'job'>, spent?: Tries): number | undefined {
    const { caller, track } = this.#context;
    const job = { ...jobOf(task.stored), ...spent };
    const payload = payloadOf(task, job);
    const payloadBytes = typeof payload === 'number' ? undefined : sizeOf(task.stored);
    const id = caller.push({ job, earlierAttempts: task.earlier?.attempts, ...progress }, payload, { payloadBytes });
    if (id === undefined && progress.pass !== 'between')
      track(() => this.fail(task, { reason: 'invalid_url', retryable: false }));
    return id;
  }
}
