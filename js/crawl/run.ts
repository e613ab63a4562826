// One call of `crawl`: joins the input, the queue and the store, and ends when the queue has finished.
import { onAbort, unlessAborted } from '../driver/abort.js';
import { sendCanary } from '../driver/call.js';
import { Caller, type Heard } from '../driver/caller.js';
import { Client, type FetchOptions } from '../driver/client.js';
import { type AttemptRecord, RECORD_VERSION } from '../driver/events.js';
import { payloadId } from '../driver/pump.js';
import type { CallerOutput, LoginWanted } from '../engine/queue.js';
import { wasm } from '../engine/wasm.js';
import type { ResolvedPolicy } from '../engine.js';
import { signInFetch } from '../fetch.js';
import { sendAside } from './aside.js';
import { Intake } from './intake.js';
import { Ledger } from './ledger.js';
import { offerLoad } from './load.js';
import { longWaitEvent, warnOfLongWait } from './long-wait.js';
import { type CrawlInput, type CrawlOptions, type CrawlSummary, OWN_OPTIONS } from './options.js';
import { secretTest, withoutSecrets } from './secrets.js';
import type { Saved, Store } from './store.js';
import { linkTask, outgoing, type Payload, prepare, sizeOf, type Task } from './task.js';
import { type Shared, Visit } from './visit.js';

/** Events after which a host's state is worth keeping. */
const HOST_CHANGES = new Set(['breaker_opened', 'breaker_closed', 'host_paused', 'pace_changed']);
/** URLs can end with no I/O at all, as on a dead host. After this many, timers and sockets get a turn. */
const ENDINGS_IN_A_ROW = 500;

/** For a crawl with no listener, where a bug in `onPage` would show only as a count. */
function warnOnce(): Shared['handlerThrew'] {
  let hasWarned = false;
  return (url, error) => {
    if (!hasWarned) console.warn('forbear: onPage threw, so %s failed. Pass onFailure to hear of each.', url, error);
    hasWarned = true;
  };
}

export interface RunSetup {
  /** With it, the jobs of a host that only a person can sign in to wait, and do not become dead letters. */
  awaitLogin?(wanted: LoginWanted): void;
}

export class Run {
  readonly #shared: Shared;
  readonly #stop = new AbortController();
  readonly #setup: RunSetup;
  #intake: Intake<CrawlInput> | undefined;
  #working = 0;
  #endings = 0;
  #breather: Promise<void> | undefined;
  #failure: { error: unknown } | undefined;
  /** It is thrown only by a crawl that has run to its end. One that was stopped meets it again when it goes on. */
  #inputFailure: { error: unknown } | undefined;
  #finish: (() => void) | undefined;

  constructor(options: CrawlOptions, setup: RunSetup = {}) {
    this.#setup = setup;
    const { store, concurrency, requeue } = options;
    const robots = options.robots === true ? '*' : options.robots || undefined;
    const theirs = Object.entries(options).filter(([name]) => !OWN_OPTIONS.includes(name));
    const client = new Client(Object.fromEntries(theirs) as FetchOptions, {
      crawling: true,
      others: OWN_OPTIONS,
      log: (event) => event.type === 'long_wait' && warnOfLongWait(event),
      record: store && ((record) => this.#guard(() => this.#record(store, record))),
    });
    const caller = new Caller<Payload>(
      client.session,
      {
        ...client.queueOptions,
        isCrawl: true,
        concurrency,
        secondPass: requeue,
        storesInput: !!store,
        robots,
        awaitsLogins: !!setup.awaitLogin,
      },
      {
        job: (output, payload) =>
          this.#hear(output, typeof payload === 'number' ? this.#taskOf(output, payload) : payload),
        own: (output) => this.#hearOwn(output),
      },
    );
    const track = (work: () => unknown): void => void this.#track(work);
    this.#shared = {
      client,
      caller,
      options,
      ledger: new Ledger({ options, caller, track, stop: (error) => this.#fail(error) }),
      signal: this.#stop.signal,
      isSecret: secretTest(client.session.engine.policy),
      track,
      stop: (error) => this.#fail(error),
      breathe: () => this.#breathe(),
      handlerThrew: options.onFailure || options.onEvent ? undefined : warnOnce(),
    };
  }

  async over(input: Iterable<CrawlInput> | AsyncIterable<CrawlInput>): Promise<CrawlSummary> {
    const { client, caller, options, ledger } = this.#shared;
    const { refresh } = options;
    const refreshUpTo = refresh
      ? refresh === true
        ? Infinity
        : client.session.clock.now() - refresh.olderThanMs
      : undefined;
    const saved = await options.store?.open({ refreshUpTo, hasOnPage: !!options.onPage });
    for (const warning of saved?.warnings ?? []) console.warn('forbear: %s', warning);
    const unwatch = onAbort(options.signal, () => this.#halt());
    const { maxTimeMs = Number.POSITIVE_INFINITY } = options;
    const stopTimer = Number.isFinite(maxTimeMs)
      ? client.session.clock.setTimer(maxTimeMs, () => this.#halt())
      : undefined;
    await new Promise<void>((resolve) => {
      this.#finish = resolve;
      if (options.signal?.aborted) this.#halt();
      void this.#track(() => this.#begin(input, saved));
    });
    unwatch();
    stopTimer?.();
    ledger.close();
    client.logins.close();
    const isLeft = ledger.progress().pending > 0 || (this.#intake?.isCutShort && !options.signal?.aborted);
    const wakeAt = caller.nextSendAt() ?? (isLeft ? client.session.clock.now() : undefined);
    this.#guard(() => caller.close());
    try {
      await options.store?.close(!this.#stop.signal.aborted);
    } catch (error) {
      this.#failure ??= { error };
    }
    await client.session.member?.release();
    if (!this.#stop.signal.aborted) this.#failure ??= this.#inputFailure;
    if (this.#failure) throw this.#failure.error;
    return wakeAt === undefined ? ledger.summary() : { ...ledger.summary(), wakeAt };
  }

  get policy(): ResolvedPolicy {
    return this.#shared.client.session.engine.policy;
  }

  /** A request, a handler or a write is under way. */
  get isBusy(): boolean {
    return this.#working > 0;
  }

  /** When it can next send. */
  wakeAt(): number {
    return this.#shared.caller.nextSendAt() ?? this.#shared.client.session.clock.now();
  }

  /** Takes in more requests, once the input has been asked for. Says how many were new, or nothing if it is too late. */
  add(items: CrawlInput[]): number | undefined {
    const { ledger, isSecret, signal } = this.#shared;
    if (signal.aborted || !this.#finish) return undefined;
    return items.filter((item) => ledger.add(prepare(item, isSecret))).length;
  }

  /** Lets a paused host's probe go at once. Returns `false` inside a wait that the server asked for. */
  tryNow(host: string): boolean {
    const { client, caller, options } = this.#shared;
    const { engine, clock } = client.session;
    const now = clock.now();
    const isTried = caller.pump.core.tryNow(host, now);
    const state = engine.exportHost(host, now);
    if (state) options.store?.host(state, now);
    caller.pump.runSoon();
    return isTried;
  }

  /** Sends nothing more, and lets what is under way end. The signal must still be aborted to end the run. */
  drain(): void {
    this.#shared.caller.drain();
  }

  #begin(input: Iterable<CrawlInput> | AsyncIterable<CrawlInput>, saved: Saved | undefined): void {
    const { client, caller, ledger, options, signal } = this.#shared;
    const { session } = client;
    let restored = 0;
    const at = session.clock.now();
    for (const { state, at: storedAt } of saved?.hosts ?? []) {
      // On a clock that has been set back, no time has passed since.
      session.engine.restoreHost(state, Math.min(storedAt, at));
      restored += 1;
    }
    const { policy, seed } = session.engine;
    if (saved)
      session.record({
        type: 'start',
        version: RECORD_VERSION,
        at,
        policy,
        seed,
        snapshot: session.engine.snapshot(at),
      });
    for (const pause of restored > 0 ? session.engine.stats(at).paused : [])
      session.emit({ type: 'host_paused', ...pause, at });
    caller.openInput();
    if (saved) ledger.restore(saved);
    options.onProgress?.(ledger.progress());
    offerLoad(input, this.#shared, (error) => {
      this.#inputFailure ??= { error };
    });
    if (!signal.aborted) this.#intake = new Intake(input, session.clock);
  }

  /** Makes the task of a link, now that the queue has something to say of it. */
  #taskOf(output: Heard, depth: number): Task | undefined {
    const { caller } = this.#shared;
    if (output.type === 'forget') return undefined;
    const id = payloadId(output);
    const task = linkTask(caller.pump.core.firstUrl(id) ?? '', depth);
    caller.pump.keep(id, caller, task);
    return task;
  }

  #hear(output: Heard, task: Task | undefined): void {
    if (!task) return;
    const { client, caller, options, ledger, signal, isSecret } = this.#shared;
    if (output.type === 'forget') task.visit?.drop();
    else if (output.type === 'again') this.#guard(() => task.visit?.again(output));
    else if (signal.aborted && !(task.visit?.mustBeSettled && (output.type === 'deliver' || output.type === 'fail')))
      return;
    else if (output.type === 'reopen') this.#guard(() => ledger.reopened(task, output.progress));
    else if (output.type === 'send' && output.robotsFor !== undefined)
      void this.#track(() => sendAside(this.#shared, output, task, wasm().robotsBytes()));
    else if (output.type === 'send' && output.canaryOf !== undefined) {
      const own = { signal, expect: () => true };
      void this.#track(() =>
        sendCanary(caller, output, async (sent) =>
          client.send(await unlessAborted(signal, outgoing(task, options, isSecret)), sent, own),
        ),
      );
    } else if (task.hear) task.hear(output);
    else {
      task.visit ??= new Visit(this.#shared, task);
      const { visit } = task;
      if (output.type === 'send') void this.#track(() => visit.send(output));
      else if (output.type === 'deliver') void this.#track(() => visit.deliver(output));
      else if (output.type === 'fail') void this.#track(() => visit.fail(output));
    }
  }

  #hearOwn(output: CallerOutput): void {
    const { client, caller, ledger, isSecret, options, signal } = this.#shared;
    if (output.type === 'finished') void this.#track(() => ledger.failOrphans());
    else if (output.type === 'long_wait') caller.session.emit(longWaitEvent(output, caller.pump.now));
    else if (output.type !== 'pull') {
      if (output.type === 'login' && output.pattern === undefined) this.#guard(() => this.#setup.awaitLogin?.(output));
      // A session may be tied to the user agent that began it.
      const open = typeof options.headers === 'function' ? [] : withoutSecrets(options.headers, isSecret);
      if (!signal.aborted) client.logins.hear(output, caller as Caller<never>, signInFetch(client, open));
    }
    // It is not tracked, since an input may wait for ever and a stop must not.
    else
      this.#intake
        ?.pull(output, (item) => {
          const prepared = prepare(item, isSecret);
          return ledger.take(prepared) ? sizeOf(prepared.stored) : 0;
        })
        .then((hasMore) => caller.pulled(hasMore))
        .catch((error) => this.#fail(error));
  }

  #breathe(): Promise<void> | undefined {
    if (++this.#endings % ENDINGS_IN_A_ROW !== 0) return this.#breather;
    this.#breather ??= new Promise((resolve) => {
      this.#shared.client.session.clock.setTimer(0, () => {
        this.#breather = undefined;
        resolve();
      });
    });
    return this.#breather;
  }

  /** It runs before `onEvent`, so a pause that has been shown has been stored. */
  #record(store: Store, record: AttemptRecord): void {
    if (HOST_CHANGES.has(record.type) && 'host' in record && record.host) {
      const state = this.#shared.client.session.engine.exportHost(record.host, record.at);
      if (state) store.host(state, record.at);
    }
    store.log?.(record);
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
    const { caller, signal } = this.#shared;
    if (this.#working > 0 || (caller.hasWork && !signal.aborted)) return;
    // What the queue still has to say of the last attempts is for the store.
    caller.pump.run();
    if (this.#working > 0) return;
    this.#finish?.();
    this.#finish = undefined;
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    this.#halt();
  }

  /** Ends every wait and request. Running handlers may finish, and so may requests that cannot be repeated. */
  #halt(): void {
    this.drain();
    this.#stop.abort();
    this.#shared.client.logins.close();
    this.#intake?.close();
    // Not at once: the caller may be in the middle of starting work.
    void Promise.resolve().then(() => this.#review());
  }
}
