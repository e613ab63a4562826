import { type AttemptEvent, type AttemptRecord, RECORD_VERSION } from '../driver/events.js';
import { Engine } from '../engine.js';
import type { Policy } from '../policy.js';
import type { EngineEvent, Job, Outcome, SendStep, Timeouts } from '../types.js';
import { anObject, rule, shape } from './checks.js';
import { decisionText, eventText, isEvent, outcomeText } from './trace.js';

export interface ReplayOptions {
  /** A whole policy, as you would give it to `crawl`. Default: the one that was recorded. */
  policy?: Policy;
}

/** A place where the engine does not do what the log says it did. */
export interface Difference {
  /** The line of the log, from 1. */
  line: number;
  /** Unix time in milliseconds. */
  at: number;
  url: string;
  /** What happened, in the words of `formatTrace`. */
  recorded: string;
  /** What would have happened. */
  replayed: string;
}

export interface Replay {
  /** The attempts that were decided alike. */
  matched: number;
  /** The first difference, or `null`. Replay stops there, because the hosts would have seen other requests. */
  difference: Difference | null;
}

type Of<Type> = Extract<AttemptRecord, { type: Type }>;
type Words = Pick<Difference, 'recorded' | 'replayed'>;

const differing = (recorded: string, replayed: string): Words | undefined =>
  recorded === replayed ? undefined : { recorded, replayed };

/** What the timers `now` would have made of an attempt that ran under `then`, if that is something else. */
function timerDifference(event: AttemptEvent, then: Timeouts, now: Timeouts): Words | undefined {
  const { timeout, timings = {} } = event.outcome;
  const recorded = `${outcomeText(event)} after ${event.latencyMs} ms`;
  const spent = {
    connect: (timings.dnsMs ?? 0) + (timings.connectMs ?? 0) + (timings.tlsMs ?? 0),
    silence: Math.max(timings.firstByteMs ?? 0, timings.longestSilenceMs ?? 0),
    total: event.latencyMs,
  };
  for (const timer of ['connect', 'silence', 'total'] as const) {
    const [before, after] = [then[`${timer}Ms`], now[`${timer}Ms`]];
    if (timeout === timer ? after !== before : after < before && spent[timer] > after) {
      return { recorded, replayed: `a ${timer} timer of ${after} ms, not ${before} ms` };
    }
  }
  return undefined;
}

/** One run of a log, from its `start` record on, through one engine. */
class Rerun {
  readonly #engine: Engine;
  readonly #inFlight = new Map<number, SendStep & { at: number }>();
  /** Attempts that were accepted with their body still streaming. */
  readonly #streaming = new Map<number, { job: Job; at: number }>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  send({ id, job, at }: Of<'send'>) {
    const step = this.#engine.admit(job, at);
    if (step.action === 'send') this.#inFlight.set(id, { ...step, at });
    return step;
  }

  cancel({ id, at }: Of<'cancel'>): void {
    this.#engine.cancel(this.#take(id).permit, at);
  }

  report({ id, outcome, at }: AttemptEvent) {
    const { permit, timeouts, at: sentAt } = this.#take(id);
    const decision = this.#engine.report(permit, outcome as Outcome, at);
    if (outcome.partial) this.#streaming.set(id, { job: decision.job, at: sentAt });
    return { timeouts, decision };
  }

  bodyEnd({ id, fault, at }: Of<'body_end'>): EngineEvent[] {
    const sent = this.#streaming.get(id);
    if (!sent) throw new Error(`no attempt before it has the id ${id} and a body that was streaming`);
    this.#streaming.delete(id);
    return this.#engine.core.reportRest(sent.job, sent.at, fault, at);
  }

  #take(id: number): SendStep & { at: number } {
    const step = this.#inFlight.get(id);
    if (!step) throw new Error(`no send before it has the id ${id}`);
    this.#inFlight.delete(id);
    return step;
  }
}

/** Holds a log's records, one by one, against an engine. */
class Comparison {
  matched = 0;
  /** The latest request, to which a difference belongs. */
  url = '';
  #tried: Rerun | undefined;
  /** Under the recorded policy, while `#tried` has another. It knows the timers, which the log leaves out. */
  #original: Rerun | undefined;
  /** The events of the run's latest decision, if it has had one, that the log has yet to show. */
  #events: EngineEvent[] | undefined;

  constructor(readonly policy: Policy | undefined) {}

  /** An event that the engine raised, if the log has gone on to `next` without it. */
  missedEvent(next: AttemptRecord): Words | undefined {
    const event = this.#events?.[0];
    if (!event || (next.type !== 'send' && next.type !== 'attempt')) return undefined;
    return { recorded: 'no event', replayed: eventText(event) };
  }

  take(record: AttemptRecord): Words | undefined {
    if (record.type === 'start') return void this.#start(record);
    if (!this.#tried) throw new Error('a log begins with a record of type "start"');
    switch (record.type) {
      case 'send': {
        this.url = record.job.url;
        this.#original?.send(record);
        const step = this.#tried.send(record);
        return step.action === 'send' ? undefined : { recorded: 'send', replayed: decisionText(step) };
      }
      case 'cancel':
        this.#original?.cancel(record);
        return void this.#tried.cancel(record);
      case 'body_end':
        this.#original?.bodyEnd(record);
        this.#events = this.#tried.bodyEnd(record);
        return undefined;
      case 'attempt':
        return this.#attempt(record, this.#tried);
      default: {
        // A resumed run begins by announcing the pauses that it has inherited.
        if (!isEvent(record) || record.type.startsWith('sharing_') || !this.#events) return undefined;
        // These are the queue's, and not the engine's.
        if (/^(?:long_wait|crawl_delay|login_|proxy_)/.test(record.type)) return undefined;
        const event = this.#events.shift();
        return differing(eventText(record), event ? eventText(event) : 'no event');
      }
    }
  }

  #start({ version, policy, seed, snapshot }: Of<'start'>): void {
    if (!(version <= RECORD_VERSION)) throw new Error(`its version is ${version}: a newer forbear must replay it`);
    const recorded = new Rerun(new Engine(policy, { seed, snapshot }));
    this.#tried = this.policy ? new Rerun(new Engine(this.policy, { seed, snapshot, crawling: true })) : recorded;
    this.#original = this.policy && recorded;
    this.#events = undefined;
  }

  #attempt(record: AttemptEvent, tried: Rerun): Words | undefined {
    this.url = record.url;
    const { decision, timeouts } = tried.report(record);
    const difference =
      timerDifference(record, this.#original?.report(record).timeouts ?? timeouts, timeouts) ??
      differing(decisionText(record), decisionText(decision));
    this.#events = decision.events;
    if (!difference) this.matched += 1;
    return difference;
  }
}

const lineError = (line: number, problem: string, cause?: unknown): Error =>
  new Error(`Cannot replay line ${line} of the log: ${problem}`, { cause });

/** The records with their line numbers. A crash may tear a run's last line, which is passed over. */
function* numbered(log: string | Iterable<string | AttemptRecord>): Generator<[number, AttemptRecord]> {
  let line = 0;
  let torn: number | undefined;
  let isEmpty = true;
  for (const entry of typeof log === 'string' ? log.split('\n') : log) {
    line += 1;
    if (typeof entry === 'string' && entry.trim() === '') continue;
    let record: AttemptRecord | undefined;
    try {
      record = typeof entry === 'string' ? JSON.parse(entry.trim()) : entry;
    } catch {
      record = undefined;
    }
    if (torn && record?.type !== 'start') throw lineError(torn, 'it is not a record');
    torn = typeof record?.type === 'string' ? undefined : line;
    if (record && !torn) {
      isEmpty = false;
      yield [line, record];
    }
  }
  if (isEmpty) throw new Error('The log has no records. Give replay the text of attempts.jsonl, not its path.');
}

const checkLog = rule(
  "the text of attempts.jsonl (read it as 'utf8'), its lines or its records",
  (log) => typeof log === 'string' || (Symbol.iterator in Object(log) && !ArrayBuffer.isView(log)),
);

/**
 * Feeds a recorded `attempts.jsonl` to a new engine, and finds the first place where that decides otherwise.
 * `log` is the file's text, its lines or its parsed records.
 */
export function replay(log: string | Iterable<string | AttemptRecord>, options: ReplayOptions = {}): Replay {
  checkLog(log, 'log');
  shape({ policy: anObject })(options, 'options');
  // A mistake in the policy is not the log's fault, so it is found first.
  if (options.policy) new Engine(options.policy);

  const comparison = new Comparison(options.policy);
  let place = { line: 0, at: 0 };
  for (const [line, record] of numbered(log)) {
    let words = comparison.missedEvent(record);
    if (!words) {
      place = { line, at: record.at };
      try {
        words = comparison.take(record);
      } catch (error) {
        throw lineError(line, (error as Error).message, error);
      }
    }
    if (words) return { matched: comparison.matched, difference: { ...place, url: comparison.url, ...words } };
  }
  return { matched: comparison.matched, difference: null };
}
