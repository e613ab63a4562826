// A body that the user is reading. When it is cut the user waits, while the job is sent again for the rest.
import { GuardError } from '../errors.js';
import type { Fault } from '../types.js';
import { onAbort } from './abort.js';
import type { Source } from './body.js';
import type { Heard, Sent } from './caller.js';
import type { Download } from './download.js';
import type { Exchange } from './exchange.js';
import { Mailbox } from './mailbox.js';

/** Makes one attempt for the rest of the body. */
export type Resend = (sent: Sent, signal: AbortSignal) => Promise<Exchange>;

export class Rest implements Source {
  readonly #id: number;
  readonly #download: Download;
  readonly #resend: Resend;
  readonly #controller = new AbortController();
  readonly #onFinish: ((fault?: Fault) => void)[];
  #source: Source;
  /** How the latest attempt's body failed. */
  #fault: Fault | undefined;
  #isFinished = false;

  constructor(first: Source, id: number, download: Download, resend: Resend, signal: AbortSignal | null | undefined) {
    [this.#id, this.#download, this.#resend, this.#source] = [id, download, resend, first];
    this.#onFinish = [onAbort(signal, () => this.stop(signal?.reason))];
    this.#follow(first);
  }

  async next(): ReturnType<Source['next']> {
    for (;;) {
      try {
        return await this.#source.next();
      } catch (error) {
        const source = this.#fault && !this.#isFinished && (await this.#goOn(this.#fault));
        if (!source) {
          this.#finish();
          throw error;
        }
        this.#follow(source);
      }
    }
  }

  stop(reason: unknown): void {
    if (this.#isFinished) return;
    this.#fault = undefined;
    this.#controller.abort(reason);
    this.#source.stop(reason);
    this.#finish();
  }

  whenFinished(callback: (fault?: Fault) => void): void {
    if (this.#isFinished) callback(this.#fault);
    else this.#onFinish.push(callback);
  }

  #follow(source: Source): void {
    [this.#source, this.#fault] = [source, undefined];
    source.whenFinished((fault) => {
      if (fault) this.#fault = fault;
      else this.#finish();
    });
  }

  /** Does as the queue says until the body goes on, or cannot. */
  async #goOn(fault: Fault): Promise<Source | undefined> {
    const [id, { caller, key, attempts }] = [this.#id, this.#download.owner];
    const { signal } = this.#controller;
    if (!caller.cut(id, fault, this.#download.size)) return undefined;
    const mailbox = new Mailbox<Heard>(caller.pump, () => caller.cancel(id));
    caller.diverted.set(id, (output) => mailbox.put(output));
    let last: Exchange | undefined;
    try {
      for (;;) {
        const output = await mailbox.take(signal);
        signal.throwIfAborted();
        if (output.type === 'deliver') return last?.source;
        last?.discard?.();
        if (output.type === 'break_off') {
          // The cut is what the user hears of, unless the guard has refused the rest.
          const error = last?.failure?.error;
          if (!(error instanceof GuardError)) return undefined;
          this.#fault = error.reason as Fault;
          this.#finish();
          throw error;
        }
        if (output.type !== 'send') continue;
        mailbox.leaveFor(output.timeouts.totalMs);
        last = await this.#resend(output, signal);
        const reported = caller.report(output, last.outcome, key);
        if (reported) attempts?.push(reported.event);
      }
    } catch (error) {
      last?.discard?.();
      this.stop(error);
      throw error;
    } finally {
      caller.diverted.delete(id);
      mailbox.close();
    }
  }

  #finish(): void {
    this.#isFinished = true;
    for (const callback of this.#onFinish.splice(0)) callback(this.#fault);
  }
}
