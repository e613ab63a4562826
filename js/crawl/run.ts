// One call of `crawl`: joins the input, the queues and the store, and knows when the work is over.
import { onAbort } from '../driver/abort.js';
import { Client, type FetchOptions } from '../driver/client.js';
import type { AttemptRecord } from '../driver/events.js';
import type { Outgoing } from '../driver/request.js';
import type { Sent } from '../driver/session.js';
import type { ResolvedPolicy } from '../engine.js';
import { TimeoutError } from '../errors.js';
import type { Job, StopStep } from '../types.js';
import { Holds } from './holds.js';
import { Intake } from './intake.js';
import { Ledger } from './ledger.js';
import { type CrawlInput, type CrawlOptions, type CrawlSummary, DEFAULT_CONCURRENCY, OWN_OPTIONS } from './options.js';
import { secretTest } from './secrets.js';
import type { Saved, Store } from './store.js';
import { prepare, type Task } from './task.js';
import { type Shared, Visit } from './visit.js';

/** Events after which a host's state is worth keeping. */
const HOST_CHANGES = new Set(['breaker_opened', 'breaker_closed', 'host_paused', 'pace_changed']);
/** URLs can end with no I/O at all, as on a dead host. After this many, timers and sockets get a turn. */
const VISITS_IN_A_ROW = 500;

/** For a crawl with no listener, where a bug in `onPage` would show only as a count. */
function warnOnce(): Shared['handlerThrew'] {
  let hasWarned = false;
  return (url, error) => {
    if (!hasWarned) console.warn('forbear: onPage threw, so %s failed. Pass onFailure to hear of each.', url, error);
    hasWarned = true;
  };
}

export class Run {
  readonly #shared: Shared;
  readonly #stop = new AbortController();
  readonly #holds = new Holds((job, request) => this.#track(() => this.#sendCanary(job, request)));
  /** Queued, or under way. */
  readonly #tasks = new Set<Task>();
  readonly #timers = new Set<() => void>();
  #intake: Intake<CrawlInput> | undefined;
  #working = 0;
  #visits = 0;
  #breather: Promise<void> | undefined;
  #failure: { error: unknown } | undefined;
  #finish: (() => void) | undefined;

  constructor(options: CrawlOptions) {
    const { store, concurrency = DEFAULT_CONCURRENCY } = options;
    const theirs = Object.entries(options).filter(([name]) => !OWN_OPTIONS.includes(name));
    const client = new Client(Object.fromEntries(theirs) as FetchOptions, {
      slots: concurrency,
      crawling: true,
      others: OWN_OPTIONS,
      record: store && ((record) => this.#guard(() => this.#record(store, record))),
    });
    const { engine, clock } = client.session;
    const track = (work: () => unknown): void => void this.#track(work);
    const ledger = new Ledger({
      options,
      waitsFor: ({ url, notBefore = 0 }) => engine.core.waitsForDeadLetter(url, notBefore, clock.now()),
      now: () => clock.now(),
      setTimer: (ms, callback) => clock.setTimer(ms, callback),
      enqueue: (task) => this.#enqueue(task),
      track,
      stop: (error) => this.#fail(error),
    });
    const hear: Shared['hear'] = (decision, host, request) => this.#holds.hear(decision, host, request);
    this.#shared = {
      client,
      options,
      store,
      ledger,
      signal: this.#stop.signal,
      isSecret: secretTest(engine.policy),
      hear,
      track,
      handlerThrew: options.onFailure || options.onEvent ? undefined : warnOnce(),
    };
  }

  async over(input: Iterable<CrawlInput> | AsyncIterable<CrawlInput>): Promise<CrawlSummary> {
    const { client, options, store, ledger } = this.#shared;
    const saved = await store?.open();
    const unwatch = onAbort(options.signal, () => this.#halt());
    await new Promise<void>((resolve) => {
      this.#finish = resolve;
      if (options.signal?.aborted) this.#halt();
      void this.#track(() => this.#begin(input, saved));
    });
    unwatch();
    ledger.close();
    try {
      await store?.close();
    } catch (error) {
      this.#failure ??= { error };
    }
    await client.session.release();
    if (this.#failure) throw this.#failure.error;
    return ledger.hasWorkLeft ? { ...ledger.summary(), wakeAt: this.wakeAt() } : ledger.summary();
  }

  get policy(): ResolvedPolicy {
    return this.#shared.client.session.engine.policy;
  }

  /** A request, a handler or a write is under way. */
  get isBusy(): boolean {
    return this.#shared.client.scheduler.isBusy;
  }

  /** Takes in more requests, once the input has been asked for. Says how many were new, or nothing if it is too late. */
  add(items: CrawlInput[]): number | undefined {
    const { ledger, isSecret, signal } = this.#shared;
    if (signal.aborted || !this.#finish) return undefined;
    return items.filter((item) => ledger.add(prepare(item, isSecret))).length;
  }

  /** Sends nothing more, and lets what is under way end. The signal must still be aborted to end the run. */
  drain(): void {
    this.#shared.client.scheduler.drain();
  }

  async #begin(input: Iterable<CrawlInput> | AsyncIterable<CrawlInput>, saved: Saved | undefined): Promise<void> {
    const { client, ledger, options, isSecret, signal } = this.#shared;
    const { session, scheduler } = client;
    let restored = 0;
    for (const { state, at } of saved?.hosts ?? []) {
      session.engine.restoreHost(state, at);
      restored += 1;
    }
    session.start();
    const at = session.clock.now();
    for (const pause of restored > 0 ? session.engine.stats(at).paused : [])
      session.emit({ type: 'host_paused', ...pause, at });
    if (saved) ledger.restore(saved);
    options.onProgress?.(ledger.progress());
    if (signal.aborted) return;
    this.#intake = new Intake(input, {
      clock: session.clock,
      backlog: () => this.#tasks.size,
      hasIdleSlots: () => scheduler.free > 0,
      take: (item) => ledger.take(prepare(item, isSecret)),
      ended: () => this.#review(),
      failed: (error) => this.#fail(error),
    });
  }

  #enqueue(task: Task): void {
    const { client, signal } = this.#shared;
    this.#tasks.add(task);
    if (signal.aborted) return;
    const waitMs = task.notBefore === undefined ? 0 : task.notBefore - client.session.clock.now();
    if (waitMs <= 0) {
      client.scheduler.enqueue({ job: task.job, answer: (step) => void this.#track(() => this.#visit(task, step)) });
      return;
    }
    const stopTimer = client.session.clock.setTimer(waitMs, () => {
      this.#timers.delete(stopTimer);
      this.#enqueue(task);
    });
    this.#timers.add(stopTimer);
  }

  async #visit(task: Task, step: Sent | StopStep): Promise<void> {
    const visit = new Visit(this.#shared, task);
    try {
      if (await visit.run(step)) this.#enqueue(task);
      else this.#tasks.delete(task);
      if (++this.#visits % VISITS_IN_A_ROW === 0) this.#breathe();
      if (this.#breather) await this.#breather;
    } finally {
      visit.end();
    }
  }

  #breathe(): void {
    this.#breather ??= new Promise((resolve) => {
      this.#shared.client.session.clock.setTimer(0, () => {
        this.#breather = undefined;
        resolve();
      });
    });
  }

  /** It runs before `onEvent`, so a pause that has been shown has been stored. */
  #record(store: Store, record: AttemptRecord): void {
    if (HOST_CHANGES.has(record.type) && 'host' in record && record.host) {
      const state = this.#shared.client.session.engine.exportHost(record.host, record.at);
      if (state) store.host(state, record.at);
    }
    store.log?.(record);
  }

  async #sendCanary(job: Job, request: Outgoing): Promise<void> {
    const { client, signal } = this.#shared;
    let host = '';
    try {
      const { last } = await client.run(request, job, {
        signal,
        expect: () => true,
        beforeSend: (sent) => {
          host = sent.host;
        },
        onDecision: (decision) => void this.#holds.hear(decision, host, request),
      });
      last?.tried.discard?.();
    } catch (error) {
      if (!(error instanceof TimeoutError)) throw error;
    }
  }

  /** The crawl does not end before this work has, and stops if it fails. */
  async #track(work: () => unknown): Promise<void> {
    this.#working += 1;
    try {
      await work();
    } catch (error) {
      if (!this.#stop.signal.aborted || error !== this.#stop.signal.reason) this.#fail(error);
    }
    this.#working -= 1;
    this.#review();
  }

  #guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#fail(error);
    }
  }

  #review(): void {
    const { ledger, signal } = this.#shared;
    if (!signal.aborted) this.#intake?.refill();
    const isIdle = (): boolean =>
      this.#working === 0 && (signal.aborted || (this.#tasks.size === 0 && !!this.#intake?.isEnded));
    if (isIdle() && !signal.aborted) this.#guard(() => ledger.wrapUp());
    if (!isIdle()) return;
    this.#finish?.();
    this.#finish = undefined;
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    this.#halt();
  }

  /** Ends every wait and every request. Handlers that are running may finish, and their pages count. */
  #halt(): void {
    this.#stop.abort();
    this.#shared.client.scheduler.clear();
    for (const stopTimer of this.#timers) stopTimer();
    this.#intake?.close();
    // Not at once: the caller may be in the middle of starting work.
    void Promise.resolve().then(() => this.#review());
  }

  /** When it can next send. */
  wakeAt(): number {
    const { engine, clock } = this.#shared.client.session;
    const now = clock.now();
    let earliest = this.#tasks.size === 0 ? now : Number.POSITIVE_INFINITY;
    for (const { job, notBefore = now } of this.#tasks) {
      if (earliest <= now) break;
      if (notBefore < earliest)
        earliest = Math.min(earliest, Math.max(notBefore, now + engine.host(job.url, now, job.identity).waitMs));
    }
    return earliest;
  }
}
