import type { Clock } from '../clock.js';
import { TimeoutError } from '../errors.js';
import type { Phase, Timeouts, Timings } from '../types.js';
import { onAbort } from './abort.js';

const TIMING_OF = {
  dns: 'dnsMs',
  connect: 'connectMs',
  tls: 'tlsMs',
  first_byte: 'firstByteMs',
  body: 'bodyMs',
} as const;

/** The timers of one attempt, from the lookup to the end of the body, on a single timer of the clock. */
export class Watchdog {
  readonly timings: Timings = {};
  /** `undefined` until the headers are in, on a transport that does not tell its phases. */
  phase: Phase | undefined;
  /** The proxy that this phase waits for, if it does not wait for the host. */
  proxy: string | undefined;
  /** Why the attempt was stopped, if it was. */
  stopped: { error: unknown } | undefined;
  /** Set if one of these timers stopped it. */
  timeout: TimeoutError | undefined;

  readonly #clock: Clock;
  readonly #timeouts: Timeouts;
  readonly #controller: AbortController;
  /** Empty once the attempt is over. */
  readonly #onFinish: (() => void)[];
  /** No silence can run out before this, so a timer set for it serves a healthy attempt from start to end. */
  readonly #soonestAt: number;
  #totalAt: number;
  #phaseAt: number;
  /** When the connect or silence timer fires, and its length. */
  #quietAt: number;
  #quietMs: number;
  /** The time spent waiting, and the bytes that came, since the body last showed life. */
  #waited = 0;
  #credit = 0;
  #creditNeeded: number;
  #timer: { at: number; stop(): void } | undefined;
  #afterAbort: (() => void) | undefined;
  #interrupt: ((error: unknown) => void) | undefined;

  constructor(
    clock: Clock,
    timeouts: Timeouts,
    tellsPhases: boolean,
    signal: AbortSignal | null | undefined,
    controller = new AbortController(),
  ) {
    this.#controller = controller;
    this.#clock = clock;
    this.#timeouts = timeouts;
    this.#phaseAt = clock.now();
    this.#soonestAt = this.#phaseAt + timeouts.silenceMs;
    this.#totalAt = this.#phaseAt + timeouts.totalMs;
    this.#quietMs = timeouts.connectMs + (tellsPhases ? 0 : timeouts.silenceMs);
    this.#quietAt = this.#phaseAt + this.#quietMs;
    this.#creditNeeded = (timeouts.minBytesPerSecond * timeouts.silenceMs) / 1000;
    this.isConnecting = tellsPhases;
    this.#onFinish = [onAbort(signal, () => this.stop(signal?.reason))];
  }

  /** The request has provably not gone out yet. */
  isConnecting: boolean;

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  enter(phase: Phase, proxy?: string): void {
    if (this.stopped || phase === this.phase) return;
    const now = this.#lap();
    if (phase === 'body') this.timings.firstByteMs ??= now - this.#phaseAt;
    this.phase = phase;
    this.proxy = proxy;
    this.#phaseAt = now;
    if (phase !== 'first_byte' && phase !== 'body') return;
    this.isConnecting = false;
    this.#quietMs = this.#timeouts.silenceMs;
    this.#quietAt = now + this.#quietMs;
    if (this.#interrupt) this.#arm(now);
  }

  /** Records the time of the phase so far. */
  #lap(): number {
    const now = this.#clock.now();
    if (this.phase) this.timings[TIMING_OF[this.phase]] = now - this.#phaseAt;
    return now;
  }

  /** For an event stream, which may go on for ever and say little. */
  allowEndless(): void {
    this.#totalAt = Number.POSITIVE_INFINITY;
    this.#creditNeeded = 0;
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

  /** Waits for a chunk of the body. Only the time spent here counts as silence, and a trickle does not end it. */
  async chunk(read: () => Promise<Uint8Array | undefined>): Promise<Uint8Array | undefined> {
    if (this.stopped) throw this.stopped.error;
    const start = this.#clock.now();
    if (start >= this.#totalAt) this.#fire(start);
    this.#quietAt = start + this.#quietMs - this.#waited;
    const chunk = await this.watch(read(), start);
    if (this.stopped) throw (this.stopped as { error: unknown }).error;
    this.#interrupt = undefined;
    this.#waited += this.#lap() - start;
    this.#credit += chunk?.byteLength ?? 0;
    this.timings.longestSilenceMs = Math.max(this.timings.longestSilenceMs ?? 0, this.#waited);
    if (this.#credit >= this.#creditNeeded) [this.#waited, this.#credit] = [0, 0];
    return chunk;
  }

  /** Drops the clock's timer until the next wait, so that a body that nobody reads does not keep the process alive. */
  rest(): void {
    this.#timer?.stop();
    this.#timer = undefined;
  }

  /** Sets the timer again for a read that is still pending. */
  resume(): void {
    if (this.#interrupt && !this.stopped) this.#arm(this.#clock.now());
  }

  /** The body has ended. */
  finish(): void {
    this.rest();
    for (const callback of this.#onFinish.splice(0)) callback();
  }

  whenFinished(callback: () => void): void {
    if (this.#onFinish.length > 0) this.#onFinish.push(callback);
    else callback();
  }

  whenStopped(callback: (() => void) | undefined): void {
    if (this.stopped) callback?.();
    else this.#afterAbort = callback;
  }

  /** Ends the attempt and closes its connection. */
  stop(error: unknown): void {
    if (this.stopped) return;
    this.#lap();
    this.stopped = { error };
    this.finish();
    this.#interrupt?.(error);
    this.#controller.abort(error);
    this.#afterAbort?.();
  }

  /** A timer that would fire too early is left to run, and set again then: most never get that far. */
  #arm(now: number): void {
    const at = Math.min(this.#quietAt, this.#totalAt, now < this.#soonestAt ? this.#soonestAt : this.#quietAt);
    if (this.#timer && this.#timer.at <= at) return;
    this.rest();
    const stop = this.#clock.setTimer(Math.max(0, at - now), () => {
      this.#timer = undefined;
      if (!this.#interrupt) return;
      const then = Math.max(at, this.#clock.now());
      if (then >= Math.min(this.#quietAt, this.#totalAt)) this.#fire(then);
      else this.#arm(then);
    });
    this.#timer = { at, stop };
  }

  #fire(now: number): void {
    const quiet = this.isConnecting ? 'connect' : 'silence';
    const isTotal = now >= this.#totalAt && (this.#totalAt <= this.#quietAt || !this.#interrupt);
    this.timeout = new TimeoutError(
      isTotal ? 'total' : quiet,
      isTotal ? this.#timeouts.totalMs : this.#quietMs,
      this.phase,
    );
    this.stop(this.timeout);
  }
}
