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

/** How an attempt that must not be repeated is kept from being lost to a stop. */
export interface Unrepeatable {
  /** When it aborts, the attempt has as long to finish as the core gives it. */
  stop: AbortSignal;
  /** Called once, before any of the request may go out. */
  onLeave(): void;
}

type Seen = Pick<Observation, 'timings' | 'phase' | 'sent' | 'partial'>;

function tooLarge(maxBodyBytes: number | undefined): string {
  if (maxBodyBytes !== undefined) return `the body is over guard.maxBodyBytes (${maxBodyBytes})`;
  return 'the body expands like a compression bomb; to take it, set guard.maxBodyBytes above its size';
}

/** Tells the core how one attempt is going, keeps its timer, and ends the attempt when the core says so. */
export class Watchdog {
  /** The proxy that this phase waits for, if it does not wait for the host. */
  proxy: string | undefined;
  /** Why the attempt was stopped, if it was. `fault` is set unless that was the caller's own doing. */
  stopped: { error: unknown; fault?: Fault } | undefined;

  /** Says how many bytes of a compressed body have come, before decoding. */
  packedBytes: (() => number) | undefined;

  readonly #clock: Clock;
  readonly #controller: AbortController;
  readonly #maxBodyBytes: number | undefined;
  readonly #onFinish: ((fault?: Fault) => void)[];
  /** Until the attempt is over, when what it has seen takes its place. */
  #transfer: Transfer | undefined;
  #seen: Seen = {};
  #phase: Phase | undefined;
  #timer: { at: number; stop(): void } | undefined;
  #latest = 0;
  #onLeave: (() => void) | undefined;
  #afterAbort: (() => void) | undefined;
  #interrupt: ((error: unknown) => void) | undefined;

  constructor(clock: Clock, setup: TransferSetup, signal: AbortSignal | null | undefined, controller: AbortController) {
    this.#controller = controller;
    this.#clock = clock;
    this.#maxBodyBytes = setup.maxBodyBytes;
    this.#transfer = new (wasm().Transfer)(setup, this.#now());
    this.#onFinish = [onAbort(signal, () => this.stop(signal?.reason))];
  }

  /** Call it before the request is made. */
  protect({ stop, onLeave }: Unrepeatable): void {
    stop.throwIfAborted();
    const cutOff = (): void => this.stop(stop.reason);
    const onStop = (): void => {
      const ms = this.#going().stopGraceMs();
      if (ms > 0) this.#onFinish.push(this.#clock.setTimer(ms, cutOff));
      else cutOff();
    };
    this.#onFinish.push(onAbort(stop, onStop));
    this.#onLeave = onLeave;
    this.#noteLeaving();
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** What it adds to the attempt's outcome. */
  get seen(): Seen {
    return this.#transfer?.describe(false, this.#now()) ?? this.#seen;
  }

  enter(phase: Phase, proxy?: string): void {
    if (!this.#transfer || phase === this.#phase) return;
    const now = this.#now();
    this.#transfer.handlePhase(phase, now);
    [this.#phase, this.proxy] = [phase, proxy];
    this.#noteLeaving();
    if (this.#interrupt) this.#arm(now);
  }

  /** The response's head is in. */
  head(status: number, headers: Headers): ReadAhead | null {
    [this.#phase, this.proxy] = ['body', undefined];
    const type = headers.get('content-type') ?? '';
    const ahead = this.#going().handleHead(status, type, headers.has('content-length'), this.#now());
    this.#noteLeaving();
    return ahead;
  }

  /** Waits for `work` under the timers, even if the work pays no heed to the signal. */
  watch<T>(work: Promise<T>, now = this.#now()): Promise<T> {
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
      const start = this.#now();
      this.#expire(this.#going().handleRead(start));
      if (this.stopped) throw this.stopped.error;
      const chunk = await this.watch(read(), start);
      this.#interrupt = undefined;
      if (!chunk) {
        this.#going().handleEnd(this.#now());
        this.#finish();
      } else if (!this.#going().handleChunk(chunk.byteLength, this.packedBytes?.(), this.#now()))
        throw new GuardError('body_too_large', tooLarge(this.#maxBodyBytes));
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
    if (this.#interrupt) this.#arm(this.#now());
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

  /** The attempt's time. If its timer is overdue the process has been held up, which the core hears first. */
  #now(): number {
    const now = Math.max(this.#latest, this.#clock.monotonic?.() ?? this.#clock.now());
    this.#latest = now;
    if (this.#timer && now > this.#timer.at) {
      this.#transfer?.handleStall(now - this.#timer.at, now);
      this.#timer.at = now;
    }
    return now;
  }

  #noteLeaving(): void {
    const onLeave = this.#onLeave;
    if (!onLeave || !this.#transfer?.mayHaveLeft()) return;
    this.#onLeave = undefined;
    onLeave();
  }

  #going(): Transfer {
    if (this.#transfer) return this.#transfer;
    throw this.stopped?.error;
  }

  #finish(): void {
    const transfer = this.#transfer;
    if (!transfer) return;
    this.#transfer = undefined;
    this.#seen = transfer.describe(this.stopped !== undefined, this.#now());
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
      this.#latest = Math.max(this.#latest, at);
      const then = this.#now();
      this.#timer = undefined;
      if (!this.#interrupt) return;
      this.#expire(this.#transfer?.expiry(then));
      this.#arm(then);
    });
    this.#timer = { at, stop };
  }

  #expire(expiry: { timer: Timer; afterMs: number } | null | undefined): void {
    if (expiry) this.stop(new TimeoutError(expiry.timer, expiry.afterMs, this.#phase), 'timeout');
  }
}
