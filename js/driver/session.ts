import { type Clock, systemClock } from '../clock.js';
import { describe } from '../engine/convert.js';
import { wasm } from '../engine/wasm.js';
import { Engine } from '../engine.js';
import type { Policy } from '../policy.js';
import type { Decision, EngineEvent, Job, Outcome, SendStep, StopStep, WaitStep } from '../types.js';
import { type AttemptEvent, type AttemptRecord, type ForbearEvent, RECORD_VERSION } from './events.js';
import { joinable, type Member, type SharedHosts } from './shared.js';

/** Without `onEvent`, a pause this long is worth a line, so that a script never seems hung. */
const WARN_AFTER_MS = 30_000;

/** The options that every driver takes, beside the policy. */
export interface DriverOptions extends Policy {
  /** An engine to share with other drivers. It brings its own policy and seed. */
  engine?: Engine;
  /** A whole number from which jitter is drawn. Default: random. */
  seed?: number;
  /** Default: real time. */
  clock?: Clock;
  /** Gets every attempt and every engine event. If it throws, that is logged once and the work goes on. */
  onEvent?: (event: ForbearEvent) => void;
  /** Host state to share with other workers: `redisHosts(client)` from `forbear/redis`. */
  shared?: SharedHosts;
}

export interface SessionSetup {
  /** The driver's own option names, which it has taken out already. */
  others: readonly string[];
  crawling?: boolean;
  record?: (record: AttemptRecord) => void;
}

/** An attempt that may go. */
export interface Sent extends SendStep {
  id: number;
  at: number;
  job: Job;
}

/** A wait. One for the fleet does not end with a report of ours, and may end with `news` before `waitMs`. */
export interface Waiting extends WaitStep {
  fleet?: { news?: Promise<void> };
}

/** The polling hint while a host's news is on its way. */
const NEWS_MS = 5;

export function needFunction(name: string, value: unknown): void {
  if (typeof value !== 'function') throw new TypeError(`${name} must be a function, not ${describe(value)}`);
}

/** Each must be a function, if it is given. */
export function checkFunctions(options: Record<string, unknown>): void {
  for (const name in options) if (options[name] !== undefined) needFunction(name, options[name]);
}

function warnOfPause(event: ForbearEvent): void {
  if ((event.type !== 'host_paused' && event.type !== 'breaker_opened') || event.waitMs <= WARN_AFTER_MS) return;
  const reason = event.type === 'host_paused' ? event.reason : 'breaker_open';
  console.warn(`forbear: ${event.host} is paused for ${Math.round(event.waitMs / 1000)} s (${reason})`);
}

/** An engine on a clock. It tells the listeners of each call that changes the engine. */
export class Session {
  readonly engine: Engine;
  readonly clock: Clock;
  readonly #onEvent: (event: ForbearEvent) => unknown;
  readonly #record: SessionSetup['record'];
  readonly #member: Member | undefined;
  #sends = 0;
  #hasWarned = false;

  constructor(options: DriverOptions, { others, crawling, record }: SessionSetup) {
    const { engine, seed, clock, onEvent, shared, ...policy } = options;
    checkFunctions({ onEvent });
    if (clock !== undefined) {
      needFunction('clock.now', clock?.now);
      needFunction('clock.setTimer', clock?.setTimer);
    }
    if (engine !== undefined) {
      if (typeof engine?.reportObserved !== 'function')
        throw new TypeError(`engine must be an Engine, not ${describe(engine)}`);
      const clash = Object.entries({ ...policy, seed }).find(([, value]) => value !== undefined)?.[0];
      if (clash)
        throw new TypeError(`${clash} cannot be given beside engine: give the policy and the seed to the Engine`);
    }
    // No policy option is a function, so this is a misspelt callback. As text, it gets the engine's hint at the right name.
    for (const [name, value] of Object.entries(policy))
      if (typeof value === 'function') Object.assign(policy, { [name]: 'a function' });
    this.engine =
      engine ??
      new Engine(policy, { seed, crawling, others: [...others, 'engine', 'seed', 'clock', 'onEvent', 'shared'] });
    this.clock = clock ?? systemClock();
    this.#onEvent = onEvent ?? warnOfPause;
    this.#record = record;
    if (shared !== undefined)
      this.#member = joinable(shared).join(this.engine, this.clock, onEvent && ((event) => this.emit(event)));
  }

  /** Records the starting point of a replay. */
  start(): void {
    const { engine } = this;
    const at = this.clock.now();
    this.#record?.({
      type: 'start',
      version: RECORD_VERSION,
      at,
      policy: engine.policy,
      seed: engine.seed,
      snapshot: engine.snapshot(at),
    });
  }

  /** In a fleet, gives its slots back. Otherwise the others would wait for them to expire once the process has gone. */
  release(): Promise<void> | undefined {
    return this.#member?.release();
  }

  admit(job: Job): Sent | Waiting | StopStep {
    const at = this.clock.now();
    const wait = this.#member?.clear(job, at);
    if (wait) {
      const [waitMs, news] = typeof wait === 'number' ? [wait] : [NEWS_MS, wait];
      return { action: 'wait', host: wasm().hostOf(job.url) ?? '', waitMs, reason: 'host_busy', fleet: { news } };
    }
    const step = this.engine.admit(job, at);
    if (step.action !== 'send') return step;
    const id = ++this.#sends;
    this.#member?.tend(step.host);
    this.#record?.({ type: 'send', at, id, job });
    return { action: 'send', host: step.host, permit: step.permit, timeouts: step.timeouts, id, at, job };
  }

  cancel({ permit, id, host }: Sent): void {
    const at = this.clock.now();
    this.engine.cancel(permit, at);
    this.#member?.tend(host);
    this.#record?.({ type: 'cancel', at, id });
  }

  report({ permit, id, host, job, at: sentAt }: Sent, outcome: Outcome, key?: string): [Decision, AttemptEvent] {
    const at = this.clock.now();
    const [decision, seen] = this.engine.reportObserved(permit, outcome, at);
    this.#member?.tend(host);
    const { job: _next, events, ...ruling } = decision;
    const attempt = (job.attempts ?? 0) + 1;
    const event: AttemptEvent = {
      type: 'attempt',
      at,
      id,
      host,
      url: job.url,
      method: job.method ?? 'GET',
      attempt,
      latencyMs: at - sentAt,
      timings: seen.timings ?? {},
      ...ruling,
      outcome: seen,
    };
    if (key !== undefined) event.key = key;
    if (seen.status !== undefined) event.status = seen.status;
    if (seen.fault !== undefined) event.fault = seen.fault;
    if (seen.phase !== undefined) event.phase = seen.phase;
    if (seen.bytes !== undefined) event.bytes = seen.bytes;
    this.emit(event);
    for (const each of events) this.emit({ ...(each as EngineEvent), at });
    return [decision, event];
  }

  emit(event: ForbearEvent): void {
    this.#record?.(event);
    try {
      const result = this.#onEvent(event);
      if (result instanceof Promise) result.catch((error) => this.#warn(error));
    } catch (error) {
      this.#warn(error);
    }
  }

  #warn(error: unknown): void {
    if (!this.#hasWarned)
      console.warn('forbear: onEvent threw. The work goes on, and this is not logged again.', error);
    this.#hasWarned = true;
  }
}

/** Whether any host's policy has `guard.publicOnly`. */
export function isGuarded({ policy }: Engine): boolean {
  return [policy, ...Object.values(policy.hosts ?? {})].some(({ guard }) => guard.publicOnly);
}
