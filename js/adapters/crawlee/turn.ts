import type { Sent, Session } from '../../driver/session.js';
import type { EngineEvent, Job, ResponseOutcome } from '../../types.js';
import { objection, responseOf, type Settled } from '../attempt.js';
import type { CrawleeRequest } from './types.js';

type OnFinish = (sent: Sent, events?: readonly EngineEvent[]) => void;

/** One pass of a request through Crawlee's pool, and the permit that it may send under. */
export class Turn {
  /** Why the page must not reach the request handler. */
  failure: { error: unknown } | undefined;
  /** Set if the request is to go again. */
  again: { job: Job; waitMs: number } | undefined;
  /** Its host was paused before it was sent, so this pass never counted. */
  isRecalled = false;

  readonly #session: Session;
  readonly #onFinish: OnFinish;
  /** Until it is reported or cancelled. */
  #sent: Sent | undefined;
  /** While the request is on its way. */
  #sending: AbortController | undefined;

  constructor(
    session: Session,
    readonly request: CrawleeRequest,
    sent: Sent | undefined,
    onFinish: OnFinish,
  ) {
    this.#session = session;
    this.#sent = sent;
    this.#onFinish = onFinish;
  }

  fail(error: unknown): void {
    this.failure = { error };
  }

  /** Opening a browser's page takes long enough for a host to be paused meanwhile. */
  recall(host: string): void {
    if (this.#sent?.host !== host || this.#sending) return;
    this.again = { job: this.#sent.job, waitMs: 0 };
    this.isRecalled = true;
    this.fail(new Error(`${host} was paused before the request was sent`));
    this.close();
  }

  /** Makes the attempt and reports it. Throws unless the page is for the request handler. */
  async send<T>(attempt: (sent: Sent, signal: AbortSignal) => Promise<Settled<T>>): Promise<T> {
    if (this.failure) throw this.failure.error;
    if (!this.#sent) throw new Error(`${this.request.url} cannot be sent twice in one pass through the crawler`);
    this.#sending = new AbortController();
    const settled = await attempt(this.#sent, this.#sending.signal);
    this.#report(settled);
    if (!this.failure && 'result' in settled) return settled.result;
    settled.discard?.();
    throw (this.failure as Turn['failure'])?.error;
  }

  /** Crawlee has ended the pass with an error. If the request is still on its way, one of Crawlee's timers has fired. */
  interrupt(error: unknown): void {
    if (!this.#sent || !this.#sending) return;
    this.#sending.abort(error);
    this.#report({ outcome: { timeout: 'total' }, error });
  }

  /** Gives back the permit, if it was not used. */
  close(): void {
    const sent = this.#sent;
    if (!sent) return;
    this.#sent = undefined;
    this.#session.cancel(sent);
    this.#onFinish(sent);
  }

  #report(settled: Settled<unknown>): void {
    const sent = this.#sent;
    if (!sent) return;
    const { outcome } = settled;
    const [decision, event] = this.#session.report(sent, outcome, this.request.uniqueKey);
    this.#sent = undefined;
    this.#onFinish(sent, decision.events);

    const { action, reason, cause = reason, job, waitMs = 0 } = decision;
    if (action === 'retry_now' || action === 'wait') this.again = { job, waitMs };
    const error = objection(outcome, decision, event);
    if (error) this.fail(error);
    else if ('error' in settled) this.fail(settled.error);
    // Crawlee hands a 404 and its like to the request handler, and scrapers rely on that.
    else if (action === 'give_up' && (cause === 'not_found' || cause === 'client_error')) this.request.noRetry = true;
    else if (action !== 'accept' && action !== 'follow') {
      const response = responseOf(outcome as ResponseOutcome, event.url);
      this.fail(Object.assign(new Error(`${event.url} answered ${response.status} (${reason})`), { reason, response }));
    }
  }
}
