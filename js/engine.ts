import { checkNow, checkUrl, describe, told } from './engine/convert.js';
import { glueForEngine } from './engine/wasm.js';
import type { Core } from './generated/glue.js';
import type { HostPolicy, Policy } from './policy.js';
import type { Decision, HostState, HostStatus, Job, Outcome, Permit, Snapshot, Stats, Step } from './types.js';

export interface EngineOptions {
  /** A whole number from which jitter is drawn. Default: random. */
  seed?: number;
  /** State to start from. Pauses and breakers hold; slots and probes are free. */
  snapshot?: Snapshot;
  /** @internal Use the defaults of `crawl`. */
  crawling?: boolean;
  /** @internal The caller's own option names, offered when a key is misspelt. */
  others?: readonly string[];
}

type Complete<T> = {
  [K in keyof T]-?: NonNullable<T[K]> extends infer V
    ? V extends readonly unknown[] | number | boolean
      ? V
      : Complete<V>
    : never;
};

/** A policy with every option filled in. */
export type ResolvedPolicy = Complete<Omit<HostPolicy, 'preset'>> & { hosts?: Record<string, ResolvedPolicy> };

/** What a `Permit` is inside. */
interface Ticket {
  slot: number;
  serial: number;
  seal: number;
}

const JOB_FIELDS = [
  ['method', 'string'],
  ['identity', 'string'],
  ['idempotent', 'boolean'],
  ['attempts', 'number'],
] as const;

function checkJob(job: Job): Job {
  for (const [field, type] of JOB_FIELDS) {
    const value = job[field];
    if (value !== undefined && value !== null && typeof value !== type)
      throw new TypeError(`the job's ${field} must be a ${type}, not ${describe(value)}`);
  }
  return job;
}

function ticketOf(permit: Permit): Ticket {
  const ticket = permit as unknown as Ticket | undefined;
  if (typeof ticket?.slot === 'number' && typeof ticket.serial === 'number' && typeof ticket.seal === 'number')
    return ticket;
  throw new TypeError(`the permit must come from a "send" step, not ${describe(permit)}`);
}

/** Through JSON, as it would be stored, so that NaN and the like are refused. */
function stored(value: unknown, what: string): unknown {
  if (typeof value === 'object' && value !== null) return JSON.parse(JSON.stringify(value));
  throw new TypeError(`${what} must be an object, not ${describe(value)}`);
}

/**
 * Turns outcomes into decisions. It reads no clock and does no I/O: each call takes `now`, in Unix milliseconds.
 * For each attempt, `admit` the job, send it, then `report` or `cancel` its permit.
 */
export class Engine {
  readonly #core: Core;
  #policy: ResolvedPolicy | undefined;

  constructor(policy?: Policy, options: EngineOptions = {}) {
    if (typeof options !== 'object' || options === null)
      throw new TypeError(`the Engine's options must be an object such as { seed }, not ${describe(options)}`);
    const { seed, snapshot, crawling = false, others = [], ...unknown } = options;
    for (const key in unknown) throw new TypeError(`the Engine's option ${key} is unknown: it takes seed and snapshot`);
    if (seed !== undefined && !(Number.isSafeInteger(seed) && seed >= 0)) {
      throw new TypeError(`seed must be a whole number, 0 or more, not ${describe(seed)}`);
    }
    const state = snapshot === undefined ? undefined : stored(snapshot, 'the snapshot');
    this.#core = new (glueForEngine().Core)(policy, others.join(' '), crawling, seed, state);
  }

  /** Asks whether a job may be sent now. A `wait` reserves nothing and changes nothing. */
  admit(job: Job, now: number): Step {
    if (typeof job !== 'object' || job === null)
      throw new TypeError(`a job must be an object such as { url }, not ${describe(job)}`);
    const url = checkUrl(job.url);
    return this.#core.admit(checkJob({ ...job, url, method: job.method }), checkNow(now));
  }

  /** Says what came of an attempt, and gets the decision for its job. */
  report(permit: Permit, outcome: Outcome, now: number): Decision {
    const { slot, serial, seal } = ticketOf(permit);
    return this.#core.report(slot, serial, seal, checkNow(now), ...told(outcome));
  }

  /** Gives back a permit whose request was abandoned. It costs no attempt, and the host is not blamed. */
  cancel(permit: Permit, now: number): void {
    const { slot, serial, seal } = ticketOf(permit);
    this.#core.cancel(slot, serial, seal, checkNow(now));
  }

  /** What is known of a host, given as a URL or by name, as requests with this identity meet it. */
  host(url: string, now: number, identity?: string): HostStatus {
    return this.#core.host(checkUrl(url), identity?.toString(), checkNow(now));
  }

  /** Totals for the whole run, and the hosts that are paused. It looks at every host. */
  stats(now: number): Stats {
    return this.#core.stats(checkNow(now));
  }

  /** The whole state, to store as JSON. */
  snapshot(now: number): Snapshot {
    return this.#core.snapshot(checkNow(now));
  }

  /** One host's state, given its name or a URL on it. `null` if nothing is known of it. */
  exportHost(host: string, now: number): HostState | null {
    return this.#core.exportHost(checkUrl(host), checkNow(now));
  }

  /** Takes in another engine's view of a host. Merging the same state again changes nothing. */
  mergeHost(state: HostState, now: number): void {
    this.#core.mergeHost(stored(state, 'the host state'), checkNow(now), false);
  }

  /** @internal Takes in a host's state as it was saved at `at` by an engine that is gone. */
  restoreHost(state: HostState, at: number): void {
    this.#core.mergeHost(stored(state, 'the host state'), checkNow(at), true);
  }

  /** The policy in force, with every option filled in. */
  get policy(): ResolvedPolicy {
    this.#policy ??= this.#core.policy() as ResolvedPolicy;
    return this.#policy;
  }

  /** @internal The policy in force for a URL. */
  policyFor(url: string): ResolvedPolicy {
    return this.policy.hosts ? this.#core.policy(url) : this.policy;
  }

  /** @internal For the pump and the fleet. */
  get core(): Core {
    return this.#core;
  }

  /** The seed, given or drawn. */
  get seed(): number {
    return this.#core.seed();
  }
}
