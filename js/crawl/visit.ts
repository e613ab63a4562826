// One URL, from the engine's first answer until it is done, has failed, or must queue again.
import type { Call, Client } from '../driver/client.js';
import type { Exchange } from '../driver/exchange.js';
import type { Ending } from '../driver/pursue.js';
import { isSafe, type Outgoing } from '../driver/request.js';
import type { Sent } from '../driver/session.js';
import { GuardError, TimeoutError } from '../errors.js';
import type { Decision, Reason, StopStep } from '../types.js';
import { deliver, type Page } from './deliver.js';
import { attemptsOf, type Ledger, type Verdict } from './ledger.js';
import type { CrawlInput, CrawlOptions } from './options.js';
import { type IsSecret, withoutPasswords } from './secrets.js';
import type { ResponseHead, Store } from './store.js';
import { outgoing, prepare, type Task, triesOf } from './task.js';

const ERROR_CHARACTERS = 500;

/** What the visits of one crawl share. */
export interface Shared {
  client: Client;
  options: CrawlOptions;
  store: Store | undefined;
  ledger: Ledger;
  signal: AbortSignal;
  isSecret: IsSecret;
  /** Acts on a decision's events. If it holds the page, gives a promise of whether that proves real. */
  hear(decision: Decision, host: string, request: Outgoing): Promise<boolean> | undefined;
  /** Runs work of the store beside the visit. */
  track(work: () => unknown): void;
  handlerThrew: ((url: string, error: unknown) => void) | undefined;
}

function messageOf(error: unknown): string {
  const { message, cause } = Object(error) as Partial<Error>;
  const inner = (Object(cause) as Partial<Error>).message;
  const text =
    typeof message === 'string' ? `${message}${inner && !message.includes(inner) ? `: ${inner}` : ''}` : String(error);
  return withoutPasswords(text).slice(0, ERROR_CHARACTERS);
}

export class Visit {
  readonly #shared: Shared;
  readonly #task: Task;
  #sent: Sent | undefined;
  #held: Promise<boolean> | undefined;
  #evidence: Promise<void> | undefined;
  #freeSlot: (() => void) | undefined;

  constructor(shared: Shared, task: Task) {
    this.#shared = shared;
    this.#task = task;
  }

  /** Resolves to whether the task must queue again. It rejects when the crawl is stopping, or has to. */
  async run(step: Sent | StopStep): Promise<boolean> {
    try {
      const ending = step.action === 'send' ? await this.#pursue(step) : { refusal: step };
      return await this.#conclude(ending);
    } catch (error) {
      if (!(error instanceof TimeoutError) || this.#shared.signal.aborted) throw error;
      return await this.#fail({
        reason: 'timeout',
        error: error.message,
        retryable: true,
      });
    }
  }

  /** Frees the slot that the visit has kept for its handler and its writes. */
  end(): void {
    this.#freeSlot?.();
  }

  #keepSlot(): void {
    this.#freeSlot ??= this.#shared.client.scheduler.occupy();
  }

  #pursue(first: Sent): Promise<Ending<Exchange>> {
    const { client, signal, options, store } = this.#shared;
    const task = this.#task;
    const { key, url } = task.stored;
    try {
      task.request ??= outgoing(task, typeof options.headers === 'function' ? options.headers(url) : options.headers);
    } catch (error) {
      client.session.cancel(first);
      client.scheduler.finish(first);
      throw error;
    }
    const call: Call = {
      key,
      signal,
      mustEnd: !options.onPage,
      beforeSend: (sent) => {
        this.#sent = sent;
        task.notBefore = undefined;
        if (isSafe(sent.job) || task.mayHaveEffect) return undefined;
        task.mayHaveEffect = true;
        return store?.sending(key, true);
      },
      onHop: (request) => {
        task.request = request;
      },
      onDecision: (decision, tried) => this.#decided(decision, tried),
    };
    return client.run(task.request, task.job, call, first);
  }

  #decided(decision: Decision, tried: Exchange): void {
    const { client, store, ledger, hear, track } = this.#shared;
    const task = this.#task;
    const { action, reason, cause = reason, events, waitMs } = decision;
    // The engine sends an unsafe request on or again only if it had no effect, and never after a 303 made it a GET.
    const goesAgain = action !== 'accept' && action !== 'give_up';
    if (task.mayHaveEffect && goesAgain && !isSafe(decision.job)) {
      task.mayHaveEffect = false;
      track(() => store?.sending(task.stored.key, false));
    }
    task.job = decision.job;
    const { host, at } = this.#sent as Sent;
    ledger.attempted(task, at, tried.head !== undefined, events);
    if (waitMs) task.notBefore = client.session.clock.now() + waitMs;
    if (store?.tried && (action === 'wait' || action === 'retry_now'))
      track(() => store.tried?.(task.stored.key, triesOf(task)));
    this.#held = hear(decision, host, task.request as Outgoing);
    if (action === 'accept' || action === 'follow') {
      task.last = undefined;
      if (action === 'accept' && !this.#held) this.#keepSlot();
      return;
    }
    const error = tried.failure
      ? messageOf(tried.failure.error)
      : tried.outcome && 'invalid' in tried.outcome
        ? tried.outcome.invalid
        : undefined;
    task.last = { cause, status: tried.head?.status, error, evidence: task.last?.evidence };
    if (tried.head && (cause === 'invalid_content' || events.some(({ type }) => type === 'soft_block'))) {
      track(() => this.#saveEvidence(tried as Page));
    }
  }

  async #conclude({ last, refusal }: Ending<Exchange>): Promise<boolean> {
    const { action, reason, notBefore } = refusal ?? (last as NonNullable<typeof last>).decision;
    try {
      if (action !== 'accept' || !last) return await this.#fail({ reason, notBefore, retryable: action !== 'give_up' });
      const page = last.tried as Page;
      if (!this.#held || (await this.#held)) return await this.#deliver(page);
      this.#shared.signal.throwIfAborted();
      this.#task.last = { cause: 'blocked', status: page.head.status };
      this.#withdraw('blocked');
      await this.#saveEvidence(page);
      return await this.#again();
    } finally {
      last?.tried.discard?.();
    }
  }

  async #deliver(page: Page): Promise<boolean> {
    const { client, options, store, ledger, signal, isSecret } = this.#shared;
    const task = this.#task;
    const { url, key } = task.stored;
    const { onPage } = options;
    const add = (link: CrawlInput): boolean => {
      const prepared = prepare(link, isSecret, page.head.url);
      return prepared.problem?.reason !== 'invalid_url' && ledger.add(prepared);
    };
    this.#keepSlot();
    const writer = store && (await store.page(task.stored, this.#headOf(page)));
    let mishap: Awaited<ReturnType<typeof deliver>>;
    try {
      mishap = await deliver(page, onPage && ((response) => onPage(response, { url, key, add })), writer);
      // A handler that ends with the crawl's own signal has not failed, and links that were not stored need their page.
      if (mishap || ledger.hasLostLinks) signal.throwIfAborted();
    } catch (error) {
      await writer?.discard();
      throw error;
    }
    if (!mishap) {
      await writer?.commit({ at: Math.floor(client.session.clock.now() / 1000), attempts: attemptsOf(task) });
      ledger.done(task);
      return false;
    }

    await writer?.discard();
    const { error } = mishap;
    task.last = { status: page.head.status, error: messageOf(error) };
    if (mishap.in === 'handler') {
      this.#shared.handlerThrew?.(url, error);
      await this.#saveEvidence(page);
      return this.#fail({ reason: 'handler_failed', retryable: false });
    }
    const reason = error instanceof GuardError || error instanceof TimeoutError ? error.reason : 'body_cut';
    this.#withdraw(reason);
    if (error instanceof GuardError) return this.#fail({ reason, retryable: false });
    task.last.cause = reason;
    return this.#again();
  }

  /** The log has the attempt as accepted, and a replay needs it so. This record puts that right for other readers. */
  #withdraw(reason: Reason): void {
    const { store, client } = this.#shared;
    const { key, url } = this.#task.stored;
    store?.log?.({ type: 'withdrawn', at: client.session.clock.now(), id: (this.#sent as Sent).id, key, url, reason });
  }

  async #again(): Promise<boolean> {
    return isSafe(this.#task.job) || this.#fail({ reason: 'outcome_unknown', retryable: false });
  }

  async #fail(verdict: Verdict): Promise<false> {
    this.#keepSlot();
    await this.#evidence;
    await this.#shared.ledger.fail(this.#task, verdict);
    return false;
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
    const { store, client } = this.#shared;
    const task = this.#task;
    const { key, url } = task.stored;
    const save = async (): Promise<void> => {
      const evidence = await store?.evidence(key, this.#headOf(page), page.body.bytes);
      if (evidence === undefined) return;
      task.last = { ...task.last, evidence };
      store?.log?.({ type: 'evidence', at: client.session.clock.now(), key, url, evidence });
    };
    this.#evidence = save();
    return this.#evidence;
  }
}
