// One URL, from its first attempt until it is done or has failed: does what the queue says, and stores the results.
import { Deadline, unlessAborted } from '../driver/abort.js';
import type { Caller, Sent } from '../driver/caller.js';
import type { Client } from '../driver/client.js';
import { Download } from '../driver/download.js';
import type { Exchange } from '../driver/exchange.js';
import { failureText } from '../driver/logins.js';
import { messageOf, withoutPasswords } from '../driver/message.js';
import type { Fail, Progress } from '../engine/queue.js';
import { TimeoutError } from '../errors.js';
import type { Decision, Fault, Junk, Reason } from '../types.js';
import { deliver, type Page } from './deliver.js';
import { FullError, type Ledger, type Verdict } from './ledger.js';
import type { CrawlInput, CrawlOptions } from './options.js';
import { conditional } from './refresh.js';
import { isInScope } from './scope.js';
import type { IsSecret } from './secrets.js';
import { guarded } from './spool.js';
import type { Failure, ResponseHead } from './store.js';
import { outgoing, type Payload, prepare, type Task, triesOf } from './task.js';

/** What the visits of one crawl share. */
export interface Shared {
  client: Client;
  caller: Caller<Payload>;
  options: CrawlOptions;
  ledger: Ledger;
  signal: AbortSignal;
  isSecret: IsSecret;
  /** Runs work of the store beside the visit. */
  track(work: () => unknown): void;
  /** Stops the crawl, which rejects with the error. */
  stop(error: unknown): void;
  /** Awaited as each URL ends. */
  breathe(): Promise<void> | undefined;
  handlerThrew: ((url: string, error: unknown) => void) | undefined;
}

export class Visit {
  /** What the last attempt came to. */
  last: Pick<Failure, 'cause' | 'status' | 'error' | 'evidence'> | undefined;
  /** Its request cannot be repeated and has had its outcome, which must be kept even if the crawl is stopping. */
  mustBeSettled = false;
  readonly #shared: Shared;
  readonly #task: Task;
  #download: Download | undefined;
  #deadline: Deadline | undefined;
  /** The response that was accepted, and the number of its attempt, until it is delivered. */
  #accepted: { page: Page; number: number } | undefined;
  /** The store has it as a request that may have taken effect. */
  #isMarked = false;
  #evidence: Promise<void> | undefined;
  /** The URL of its last attempt. */
  #from = '';
  /** That attempt had the store's validators. */
  #isConditional = false;

  constructor(shared: Shared, task: Task) {
    this.#shared = shared;
    this.#task = task;
  }

  #newDownload(): Download {
    const { options, caller, isSecret, stop } = this.#shared;
    const { key } = this.#task.stored;
    const own = options.store?.spool?.(key);
    return new Download({ caller: caller as Caller<never>, key, spool: own && guarded(own, isSecret, stop) });
  }

  async send(sent: Sent): Promise<void> {
    const { client, caller, options, signal, isSecret } = this.#shared;
    // After a redirect it may be a GET, and is still the only way to a POST's answer.
    const isUnrepeatable = sent.mustRecord || this.#isMarked;
    const deadline = new Deadline(client.deadlineMs, isUnrepeatable ? undefined : signal);
    this.#deadline = deadline;
    this.#from = sent.job.url;
    let tried: Exchange | undefined;
    let hasLeft = false;
    const onLeave = (): void => {
      hasLeft = true;
      caller.departure(sent, true);
    };
    this.mustBeSettled = false;
    try {
      if (sent.mustRecord) caller.departure(sent, false);
      const afresh = () => outgoing(this.#task, options, isSecret);
      const made = afresh();
      const request =
        made instanceof Promise ? await unlessAborted(signal, unlessAborted(deadline.signal, made)) : made;
      if (sent.mustRecord || request !== made) {
        if (sent.mustRecord) await this.#mark(true);
        signal.throwIfAborted();
        deadline.signal?.throwIfAborted();
        if (!caller.mayStillGo(sent)) return;
      }
      this.#download ??= this.#newDownload();
      const asking = conditional(request, sent.job.url, options.store?.validators?.(this.#task.stored.key));
      this.#isConditional = asking !== undefined;
      tried = await client.send(asking ?? request, sent, {
        signal: deadline.signal,
        mustEnd: !options.onPage,
        download: this.#download,
        afresh,
        unrepeatable: isUnrepeatable ? { stop: signal, onLeave } : undefined,
      });
      this.mustBeSettled = isUnrepeatable;
      this.#note(tried, sent, caller.report(sent, tried.outcome, this.#task.stored.key)?.decision);
      // One that waits for a sign-in hears nothing more until then, and a stop meanwhile must not make it unknown.
      const progress = sent.mustRecord && tried.head?.status === 401 && caller.progress(sent.id);
      if (progress && !progress.mayHaveEffect) await this.#mark(false);
    } catch (error) {
      // At once, or the queue would send it again into the same fault, without end.
      const isOurs = [signal, deadline.signal].some((each) => each?.aborted && error === each.reason);
      if (!isOurs) this.#shared.stop(error);
      caller.dropped(sent, hasLeft);
    } finally {
      if (tried?.whenClosed) tried.whenClosed(deadline.release);
      else deadline.release();
    }
  }

  #note(tried: Exchange, { number }: Sent, decision: Decision | undefined): void {
    if (decision?.action === 'accept') this.#accepted = { page: tried as Page, number };
    else tried.discard?.();
    if (!decision || decision.action === 'accept' || decision.action === 'follow') {
      this.last = undefined;
      return;
    }
    const { reason, cause = reason, events } = decision;
    const { failure, outcome, head } = tried;
    const error = failure ? messageOf(failure.error) : 'invalid' in outcome ? outcome.invalid : undefined;
    this.last = { cause, status: head?.status, error, evidence: this.last?.evidence };
    if (head && (cause === 'invalid_content' || decision.junk || events.some(({ type }) => type === 'soft_block')))
      this.#shared.track(() => this.#saveEvidence(tried as Page));
  }

  /** The job goes on. A page that it still has was held, and has proved not to be one. */
  again({ id, reason, progress }: { id: number; reason: Reason; progress: Progress }): void {
    const { options, track } = this.#shared;
    this.#takeBack(reason);
    // It may wait for hours, among a million others.
    this.#deadline = undefined;
    if (this.#download?.isEmpty) this.#download = undefined;
    if (this.#isMarked && !progress.mayHaveEffect) track(() => this.#mark(false));
    const { key, depth = 0 } = this.#task.stored;
    if (reason !== 'redirect') options.store?.tried?.(key, triesOf(progress));
    else if (!isInScope(this.#shared, progress.job.url, depth, this.#from)) this.#shared.caller.outOfScope(id);
  }

  #takeBack(reason: Reason): void {
    if (!this.#accepted) return;
    const { page, number } = this.#accepted;
    this.last = { cause: reason, status: page.head.status };
    this.#withdraw(number, reason);
    this.#shared.track(() => this.#saveEvidence(page));
    this.drop();
  }

  drop(): void {
    this.#accepted?.page.discard?.();
    this.#accepted = undefined;
  }

  async deliver({ id, attempts, junk }: { id: number; attempts: number; junk?: Junk }): Promise<void> {
    const accepted = this.#accepted;
    if (!accepted) return;
    this.#accepted = undefined;
    try {
      const fault = await this.#hand(accepted.page, attempts, junk);
      if (fault) this.#withdraw(accepted.number, fault);
      else this.#task.visit = undefined;
      await this.#shared.breathe();
      this.#shared.caller.done(id, fault);
    } finally {
      accepted.page.discard?.();
    }
  }

  /** Gives the page to the user and the store. Resolves to the fault, if the rest of its body failed. */
  async #hand(page: Page, attempts: number, junk: Junk | undefined): Promise<Fault | undefined> {
    const { client, options, ledger, signal, isSecret } = this.#shared;
    const task = this.#task;
    const { url, key, depth = 0 } = task.stored;
    // A copy, so that what the handler does to it is not stored.
    const data = task.stored.data && JSON.parse(JSON.stringify(task.stored.data));
    const { onPage, store } = options;
    if (this.#isConditional && page.head.status === 304) {
      store?.unchanged?.(key, { at: Math.floor(client.session.clock.now() / 1000), attempts });
      return void ledger.done(task);
    }
    const add = (link: CrawlInput): boolean => {
      const prepared = prepare(link, isSecret, page.head.url);
      prepared.stored.depth = depth + 1;
      if (prepared.problem?.reason === 'invalid_url') return false;
      return isInScope(this.#shared, prepared.stored.url, depth + 1, page.head.url) && ledger.add(prepared);
    };
    const writer = store && (await store.page(task.stored, this.#headOf(page), this.#download?.isInSpool));
    let mishap: Awaited<ReturnType<typeof deliver>>;
    try {
      mishap = await deliver(
        page,
        onPage && ((response) => onPage(response, { url, key, data, depth, add, ...(junk && { junk }) })),
        writer,
      );
      // A handler that ends with the crawl's own signal has not failed, and links that were not stored need their page.
      if (mishap || ledger.hasLostLinks) signal.throwIfAborted();
    } catch (error) {
      await writer?.discard();
      throw error;
    }
    if (!mishap) {
      await writer?.commit({ at: Math.floor(client.session.clock.now() / 1000), attempts, junk });
      return void ledger.done(task, { junk });
    }

    await writer?.discard();
    this.last = { status: page.head.status, error: messageOf(mishap.error) };
    if (mishap.in === 'body') {
      this.last.cause = await new Promise<Fault>((resolve) =>
        page.whenClosed?.((fault) => resolve(fault ?? 'body_cut')),
      );
      return this.last.cause as Fault;
    }
    this.#shared.handlerThrew?.(url, mishap.error);
    await this.#saveEvidence(page);
    return void (await ledger.fail(task, {
      reason: 'handler_failed',
      retryable: mishap.error instanceof FullError,
      attempts,
      requeued: task.earlier && true,
    }));
  }

  async fail({ id, reason, retryable, notBefore, attempts, requeued, isOverdue, host, junk }: Fail): Promise<void> {
    const verdict: Verdict = { reason, notBefore, retryable, attempts, requeued: requeued || undefined, junk };
    // Junk that was held as a possible block is rejected only now.
    if (junk) this.#takeBack(reason);
    const { url, identity } = this.#task.stored;
    const lost = reason === 'login_required' && this.#shared.client.logins.failure(host, url, identity);
    if (lost) verdict.error = failureText(lost);
    if (isOverdue) {
      this.#deadline?.pass();
      verdict.error = messageOf(new TimeoutError('deadline', this.#shared.client.deadlineMs ?? 0));
    }
    if (this.#isMarked && retryable) await this.#mark(false);
    await this.#evidence;
    await this.#shared.ledger.fail(this.#task, verdict);
    this.#task.visit = undefined;
    await this.#shared.breathe();
    this.#shared.caller.done(id);
  }

  #mark(mayTakeEffect: boolean): void | Promise<void> {
    if (this.#isMarked === mayTakeEffect) return;
    this.#isMarked = mayTakeEffect;
    return this.#shared.options.store?.sending(this.#task.stored.key, mayTakeEffect);
  }

  /** The log has the attempt as accepted, and a replay needs it so. This record puts that right for other readers. */
  #withdraw(id: number, reason: Reason): void {
    const { options, client } = this.#shared;
    const { key, url } = this.#task.stored;
    options.store?.log?.({ type: 'withdrawn', at: client.session.clock.now(), id, key, url, reason });
  }

  #headOf({ head: { url, status, statusText, headers } }: Page): ResponseHead {
    const open = [...headers].filter(([name]) => !this.#shared.isSecret(name));
    return {
      url: withoutPasswords(url),
      status,
      statusText,
      headers: open.map(([name, value]) => [name, withoutPasswords(value)]),
    };
  }

  #saveEvidence(page: Page): Promise<void> {
    const { options, client } = this.#shared;
    const { key, url } = this.#task.stored;
    const save = async (): Promise<void> => {
      const evidence = await options.store?.evidence(key, this.#headOf(page), page.body.ahead.bytes);
      if (evidence === undefined) return;
      this.last = { ...this.last, evidence };
      options.store?.log?.({ type: 'evidence', at: client.session.clock.now(), key, url, evidence });
    };
    this.#evidence = save();
    return this.#evidence;
  }
}
