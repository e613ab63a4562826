import type { Clock } from '../clock.js';
import { wasm } from '../engine/wasm.js';
import { GuardError, TimeoutError } from '../errors.js';
import type { Transfer } from '../generated/glue.js';
import type { Fault, Observation, Phase, Timeouts, Timer } from '../types.js';
import { onAbort } from './abort.js';

/** What the core's `Transfer` is made from. */
export interface TransferSetup extends Timeouts {
  maxBodyBytes: number | undefined;
  readAheadBytes: number | undefined;
  tellsPhases: boolean;
  mayBeEndless: boolean;
}

/** How much of a body to read before its outcome is reported. */
export interface ReadAhead {
  bytes: number;
  withinMs?: number;
  mayFail: boolean;
}

type Seen = Pick<Observation, 'timings' | 'phase' | 'sent' | 'partial'>;

/** Tells the core how one attempt is going, keeps its timer, and ends the attempt when the core says so. */
export class Watchdog {
  /** The proxy that this phase waits for, if it does not wait for the host. */
  proxy: string | undefined;
  /** Why the attempt was stopped, if it was. `fault` is set unless that was the caller's own doing. */
  stopped: { error: unknown; fault?: Fault } | undefined;

  readonly #clock: Clock;
  readonly #controller: AbortController;
  readonly #maxBodyBytes: number | undefined;
  readonly #onFinish: ((fault?: Fault) => void)[];
  /** Until the attempt is over, when what it has seen takes its place. */
  #transfer: Transfer | undefined;
  #seen: Seen = {};
  #phase: Phase | undefined;
  #timer: { at: number; stop(): void } | undefined;
  #afterAbort: (() => void) | undefined;
  #interrupt: ((error: unknown) => void) | undefined;

  constructor(clock: Clock, setup: TransferSetup, signal: AbortSignal | null | undefined, controller: AbortController) {
    this.#controller = controller;
    this.#clock = clock;
    this.#maxBodyBytes = setup.maxBodyBytes;
    this.#transfer = new (wasm().Transfer)(setup, clock.now());
    this.#onFinish = [onAbort(signal, () => this.stop(signal?.reason))];
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** What it adds to the attempt's outcome. */
  get seen(): Seen {
    return this.#transfer?.describe(false, this.#clock.now()) ?? this.#seen;
  }

  enter(phase: Phase, proxy?: string): void {
    if (!this.#transfer || phase === this.#phase) return;
    const now = this.#clock.now();
    this.#transfer.handlePhase(phase, now);
    [this.#phase, this.proxy] = [phase, proxy];
    if (this.#interrupt) this.#arm(now);
  }

  /** The response's head is in. */
  head(status: number, headers: Headers): ReadAhead | null {
    [this.#phase, this.proxy] = ['body', undefined];
    const type = headers.get('content-type') ?? '';
    return this.#going().handleHead(status, type, headers.has('content-length'), this.#clock.now());
  }

  /** Waits for `work` under the timers, even if the work pays no heed to the signal. */
  watch<T>(work: Promise<T>, now = this.#clock.now()): Promise<T> {
    return new Promise((resolve, reject) => {
      work.then(resolve, reject);
      if (this.stopped) return reject(this.stopped.error);
      this.#interrupt = reject;
      this.#arm(now);
    });
  }

  /** Waits for a chunk of the body, or for its end. If the body fails, that stops the attempt. */
  async chunk(read: () => Promise<Uint8Array | undefined>): Promise<Uint8Array | undefined> {
    try {
      const start = this.#clock.now();
      this.#expire(this.#going().handleRead(start));
      if (this.stopped) throw this.stopped.error;
      const chunk = await this.watch(read(), start);
      this.#interrupt = undefined;
      if (!chunk) {
        this.#going().handleEnd(this.#clock.now());
        this.#finish();
      } else if (!this.#going().handleChunk(chunk.byteLength, this.#clock.now()))
        throw new GuardError('body_too_large', `the body is over guard.maxBodyBytes (${this.#maxBodyBytes})`);
      return chunk;
    } catch (error) {
      this.stop(error, error instanceof GuardError ? (error.reason as Fault) : 'body_cut');
      throw error;
    }
  }

  /** Drops the clock's timer until the next wait, so that a body that nobody reads does not keep the process alive. */
  rest(): void {
    this.#timer?.stop();
    this.#timer = undefined;
  }

  /** Sets the timer again for a read that is still pending. */
  resume(): void {
    if (this.#interrupt) this.#arm(this.#clock.now());
  }

  whenFinished(callback: (fault?: Fault) => void): void {
    if (this.#transfer) this.#onFinish.push(callback);
    else callback(this.stopped?.fault);
  }

  whenStopped(callback: (() => void) | undefined): void {
    if (this.stopped) callback?.();
    else this.#afterAbort = callback;
  }

  /** Ends the attempt and closes its connection. */
  stop(error: unknown, fault?: Fault): void {
    if (this.stopped) return;
    this.stopped = { error, fault };
    this.#finish();
    this.#interrupt?.(error);
    this.#controller.abort(error);
    this.#afterAbort?.();
  }

  #going(): Transfer {
    if (this.#transfer) return this.#transfer;
    throw this.stopped?.error;
  }

  #finish(): void {
    const transfer = this.#transfer;
    if (!transfer) return;
    this.#transfer = undefined;
    this.#seen = transfer.describe(this.stopped !== undefined, this.#clock.now());
    transfer.free();
    this.rest();
    for (const callback of this.#onFinish.splice(0)) callback(this.stopped?.fault);
  }

  /** A timer that would fire too early is left to run, and set again then: most never get that far. */
  #arm(now: number): void {
    const at = this.#transfer?.wakeAt(now);
    if (at === undefined || (this.#timer && this.#timer.at <= at)) return;
    this.rest();
    const stop = this.#clock.setTimer(Math.max(0, at - now), () => {
      this.#timer = undefined;
      if (!this.#interrupt) return;
      const then = Math.max(at, this.#clock.now());
      this.#expire(this.#transfer?.expiry(then));
      this.#arm(then);
    });
    this.#timer = { at, stop };
  }

  #expire(expiry: { timer: Timer; afterMs: number } | null | undefined): void {
    if (expiry) this.stop(new TimeoutError(expiry.timer, expiry.afterMs, this.#phase), 'timeout');
  }
}
