import type { Decision, Job, Outcome, StopStep } from '../types.js';
import { onAbort, unlessAborted } from './abort.js';
import type { AttemptEvent } from './events.js';
import { Scheduler, type Waiter } from './scheduler.js';
import type { Sent, Session } from './session.js';

/** What one attempt gave. */
export interface Tried {
  outcome: Outcome;
  /** Lets go of whatever is still open, because the job goes on without it. */
  discard?(): void;
}

export interface Task<T extends Tried> {
  /** Makes one attempt. If it throws, the permit is cancelled and the error is the caller's. */
  attempt(sent: Sent): Promise<T>;
  signal?: AbortSignal | null;
  /** A wait that would end after this Unix time is not begun. */
  deadlineAt?: number;
  key?: string;
  /** Asked when an unsafe request may have gone through. `false` lets it go again. */
  tookEffect?(): boolean | Promise<boolean>;
  /** Prepares the next hop. `false` ends the job at the redirect. */
  follow?(next: Job, tried: T): boolean;
  /** Called with each decision, before the attempt's slot is given to anybody else. */
  onDecision?(decision: Decision, tried: T): void;
  /** Collects the attempts. */
  attempts?: AttemptEvent[];
}

export interface Ending<T> {
  /** The last attempt, if there was one. */
  last?: { tried: T; decision: Decision; event: AttemptEvent };
  /** Set if the engine refused the job before a send. */
  refusal?: StopStep;
}

export interface Driver {
  session: Session;
  scheduler: Scheduler;
}

/**
 * In Cloudflare Workers a timer belongs to the request that set it, and a request that waits on another's is killed.
 * So there each call queues by itself, and calls share only the engine.
 */
function isolatesRequests(): boolean {
  return 'WebSocketPair' in globalThis;
}

/** Waits out the job's own delay, and then its turn. */
function admitted(
  { session, scheduler }: Driver,
  job: Job,
  delayMs: number,
  signal: Task<Tried>['signal'],
): Promise<Sent | StopStep> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const waiter: Waiter = {
      job,
      answer(step) {
        unwatch();
        resolve(step);
      },
      fail(error) {
        unwatch();
        reject(error);
      },
    };
    const stopTimer = delayMs > 0 ? session.clock.setTimer(delayMs, () => scheduler.enqueue(waiter)) : undefined;
    const unwatch = onAbort(signal, () => {
      unwatch();
      stopTimer?.();
      scheduler.withdraw(waiter);
      reject(signal?.reason);
    });
    if (!stopTimer) scheduler.enqueue(waiter);
  });
}

/** Makes one attempt and reports it. Whatever happens, its permit and its slot come back. */
async function attempt<T extends Tried>(
  { session, scheduler }: Driver,
  sent: Sent,
  task: Task<T>,
): Promise<Required<Ending<T>>['last']> {
  let tried: T | undefined;
  let report: [Decision, AttemptEvent] | undefined;
  try {
    task.signal?.throwIfAborted();
    tried = await task.attempt(sent);
    report = session.report(sent, tried.outcome, task.key);
    const [decision, event] = report;
    task.attempts?.push(event);
    task.onDecision?.(decision, tried);
    return { tried, decision, event };
  } catch (error) {
    tried?.discard?.();
    if (!report) session.cancel(sent);
    throw error;
  } finally {
    scheduler.finish(sent, report?.[0].events);
  }
}

/**
 * Does as the engine says with one job until it ends. It rejects only with the signal's reason, or with what the
 * task threw. `first` is the job's first step, where the caller has queued it by itself.
 */
export async function pursue<T extends Tried>(
  common: Driver,
  job: Job,
  task: Task<T>,
  first?: Sent,
): Promise<Ending<T>> {
  const { session } = common;
  const driver = !first && isolatesRequests() ? { session, scheduler: new Scheduler(session) } : common;
  let step = first ?? (await admitted(driver, job, 0, task.signal));
  let last: Ending<T>['last'];
  while (step.action === 'send') {
    last = await attempt(driver, step, task);
    const { decision, tried } = last;
    let goesOn = false;
    try {
      goesOn = await continues(driver, decision, tried, task);
    } catch (error) {
      tried.discard?.();
      throw error;
    }
    if (!goesOn) return { last };
    tried.discard?.();
    step = await admitted(driver, decision.job, decision.waitMs ?? 0, task.signal);
  }
  return { last, refusal: step };
}

async function continues<T extends Tried>(
  { session }: Driver,
  decision: Decision,
  tried: T,
  task: Task<T>,
): Promise<boolean> {
  task.signal?.throwIfAborted();
  const { waitMs } = decision;
  const isInTime = (): boolean =>
    waitMs !== undefined && (task.deadlineAt === undefined || session.clock.now() + waitMs < task.deadlineAt);
  switch (decision.action) {
    case 'follow':
      return task.follow?.(decision.job, tried) ?? true;
    case 'retry_now':
      return true;
    case 'wait':
      return isInTime();
    case 'give_up':
      if (decision.reason !== 'outcome_unknown' || !task.tookEffect || !isInTime()) return false;
      return (await unlessAborted(task.signal, task.tookEffect())) === false;
    default:
      return false;
  }
}
