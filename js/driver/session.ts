import { type Clock, systemClock } from '../clock.js';
import { describe } from '../engine/convert.js';
import { Engine } from '../engine.js';
import type { Policy } from '../policy.js';
import type { AttemptRecord, ForbearEvent } from './events.js';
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
  /** Gets the events if there is no `onEvent`. Default: a warning of each long pause. */
  log?: (event: ForbearEvent) => void;
}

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

/** What stands in for `onEvent`: `log`, and a line when there is no login or no proxy left. */
function listener(log: (event: ForbearEvent) => unknown): (event: ForbearEvent) => unknown {
  let hasProxy = true;
  return (event) => {
    if (event.type === 'login_lost') console.warn(`forbear: ${event.host} needs a login (${event.error})`);
    if ('healthy' in event) {
      if (hasProxy && event.healthy === 0) console.warn('forbear: every proxy is down');
      hasProxy = event.healthy > 0;
    }
    return log(event);
  };
}

/** An engine on a clock. It has the driver's listeners, and its place in a fleet. */
export class Session {
  readonly engine: Engine;
  readonly clock: Clock;
  readonly member: Member | undefined;
  /** Writes to the log of a replay, if one is kept. */
  readonly record: NonNullable<SessionSetup['record']>;
  sends = 0;
  readonly #onEvent: (event: ForbearEvent) => unknown;
  #hasWarned = false;

  constructor(options: DriverOptions, { others, crawling, record, log = warnOfPause }: SessionSetup) {
    const { engine, seed, clock, onEvent, shared, ...policy } = options;
    checkFunctions({ onEvent });
    if (clock !== undefined) {
      needFunction('clock.now', clock?.now);
      needFunction('clock.setTimer', clock?.setTimer);
    }
    if (engine !== undefined) {
      if (typeof engine?.core !== 'object') throw new TypeError(`engine must be an Engine, not ${describe(engine)}`);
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
    this.#onEvent = onEvent ?? listener(log);
    this.record = record ?? (() => {});
    if (shared !== undefined)
      this.member = joinable(shared).join(this.engine, this.clock, onEvent && ((event) => this.emit(event)));
  }

  emit(event: ForbearEvent): void {
    this.record(event);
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
