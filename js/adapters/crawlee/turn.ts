import type { Caller, Heard, Reported, Sent } from '../../driver/caller.js';
import type { ResponseOutcome } from '../../types.js';
import { objection, responseOf, type Settled } from '../attempt.js';
import type { Parked } from './parking.js';

/** One pass of a request through Crawlee's pool, and the attempt that it may make. */
export class Turn {
  readonly parked: Parked;
  /** Why the page must not reach the request handler. */
  failure: { error: unknown } | undefined;
  goesAgain = false;
  /** Its host was paused before it was sent, so this pass never counted. */
  isRecalled = false;

  readonly #caller: Caller<Parked>;
  /** Until it is reported. */
  #sent: Sent | undefined;
  /** While the request is on its way. */
  #sending: AbortController | undefined;
  /** From the report until the queue has said what becomes of it. */
  #onVerdict: ((verdict: Heard) => void) | undefined;

  constructor(caller: Caller<Parked>, parked: Parked, sent: Sent | undefined) {
    this.#caller = caller;
    this.parked = parked;
    this.#sent = sent;
  }

  fail(error: unknown): void {
    this.failure = { error };
  }

  /** Returns whether the output was the verdict on this turn's attempt. */
  hear(output: Heard): boolean {
    const onVerdict = this.#onVerdict;
    this.#onVerdict = undefined;
    onVerdict?.(output);
    return onVerdict !== undefined;
  }

  /** Makes the attempt and reports it. Throws unless the page is for the request handler. */
  async send<T>(attempt: (sent: Sent, signal: AbortSignal) => Promise<Settled<T>>): Promise<T> {
    if (this.failure) throw this.failure.error;
    const sent = this.#sent;
    if (!sent) throw new Error(`${this.parked.request.url} cannot be sent twice in one pass through the crawler`);
    // Opening a browser's page takes long enough for a host to be paused meanwhile.
    if (!this.#caller.mayStillGo(sent)) {
      [this.#sent, this.goesAgain, this.isRecalled] = [undefined, true, true];
      this.failure = { error: new Error(`${sent.host} was paused before the request was sent`) };
      throw this.failure.error;
    }
    this.#sending = new AbortController();
    const settled = await attempt(sent, this.#sending.signal);
    await this.#report(settled);
    if (!this.failure && 'result' in settled) return settled.result;
    settled.discard?.();
    throw (this.failure as Turn['failure'])?.error;
  }

  /** Crawlee has ended the pass with an error. If the request is still on its way, one of Crawlee's timers has fired. */
  async interrupt(error: unknown): Promise<void> {
    if (!this.#sent || !this.#sending) return;
    this.#sending.abort(error);
    await this.#report({ outcome: { timeout: 'total' }, error });
  }

  async #report(settled: Settled<unknown>): Promise<void> {
    const sent = this.#sent;
    if (!sent) return;
    this.#sent = undefined;
    const reported = this.#caller.report(sent, settled.outcome, this.parked.request.uniqueKey);
    const verdict = reported && (await new Promise<Heard>((resolve) => (this.#onVerdict = resolve)));
    if (verdict?.type === 'deliver' && settled.whenClosed) {
      this.parked.id = undefined;
      settled.whenClosed((fault) => this.#caller.done(sent.id, fault));
    } else if (verdict?.type !== 'again') this.#caller.done(sent.id);
    // The job of a crawler that has stopped is forgotten, and its request is given back.
    this.goesAgain = verdict?.type !== 'deliver' && verdict?.type !== 'fail';
    if (reported) this.#object(settled, reported, verdict?.type === 'deliver');
    else this.fail(new Error('the crawler has stopped'));
  }

  #object(settled: Settled<unknown>, { decision, event }: Reported, isDelivered: boolean): void {
    const { action, cause = decision.reason } = decision;
    const error = objection(settled.outcome, decision, event);
    if (error) this.fail(error);
    else if ('error' in settled) this.fail(settled.error);
    // Crawlee hands a 404 and its like to the request handler, and scrapers rely on that.
    else if (action === 'give_up' && (cause === 'not_found' || cause === 'client_error'))
      this.parked.request.noRetry = true;
    else if (!isDelivered) {
      const reason = decision.hold ? 'blocked' : decision.reason;
      const response = responseOf(settled.outcome as ResponseOutcome, event.url);
      this.fail(Object.assign(new Error(`${event.url} answered ${response.status} (${reason})`), { reason, response }));
    }
  }
}
