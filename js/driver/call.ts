// Jobs that somebody awaits: those of `createFetch`, the adapters and a queue's worker.
import type { Fail, Postpone, Progress, QueueOptions } from '../engine/queue.js';
import type { Fault, Outcome } from '../types.js';
import { Deadline, unlessAborted } from './abort.js';
import { Caller, type Handler, type Heard, type Reported, type Sent } from './caller.js';
import type { AttemptEvent } from './events.js';
import { Mailbox } from './mailbox.js';
import type { Session } from './session.js';

/** What one attempt gave. */
export interface Tried {
  outcome: Outcome;
  /** Lets go of whatever is still open, because the job goes on without it. */
  discard?(): void;
  /** Calls back once its body has ended or been dropped, or with the fault if it has failed. */
  whenClosed?(callback: (fault?: Fault) => void): void;
}

export interface Task<T extends Tried> {
  /** Makes one attempt. If it throws, the job is cancelled and the error is the caller's. */
  attempt(sent: Sent, signal: AbortSignal | null | undefined): Promise<T>;
  /** Makes the request again, after the call has ended, to see whether other pages are a block. */
  canary?(sent: Sent): Promise<Tried>;
  /** Awaited before a request that must not be repeated goes out. */
  recordSend?(): Promise<void>;
  signal?: AbortSignal | null;
  /** Asked when an unsafe request may have gone through. `false` lets it go again. */
  tookEffect?(): boolean | Promise<boolean>;
  deliversRedirect?: boolean;
  /** Collects the attempts. */
  attempts?: AttemptEvent[];
}

export interface Ending<T> {
  /** The last attempt, if there was one. */
  last?: Reported & { tried: T };
  /** Set unless the last response is the job's page. */
  stop?: Pick<Fail, 'type' | 'reason' | 'host' | 'notBefore'> | Postpone;
}

interface Call {
  /** Both go when the call ends, since a canary may keep the rest for long. */
  mailbox?: Mailbox<Heard>;
  deadline?: Deadline;
  canary: Task<Tried>['canary'];
}

/** Makes a canary's attempt. One that cannot be made proves nothing. */
export async function sendCanary<P>(caller: Caller<P>, sent: Sent, attempt: Task<Tried>['canary']): Promise<void> {
  try {
    const tried = await attempt?.(sent);
    tried?.discard?.();
    if (tried) return void caller.report(sent, tried.outcome);
  } catch {
    // Nobody awaits it.
  }
  caller.cancel(sent.id);
}

export class Calls {
  readonly session: Session;
  readonly #caller: Caller<Call>;
  readonly #deadlineMs: number | undefined;

  get caller(): Caller<never> {
    return this.#caller as Caller<never>;
  }

  constructor(session: Session, options: QueueOptions, own?: Handler<never>['own']) {
    this.session = session;
    this.#deadlineMs = options.deadlineMs;
    this.#caller = new Caller<Call>(session, options, {
      job: (output, { mailbox, deadline, canary }) => {
        if (output.type === 'send' && output.canaryOf !== undefined) void sendCanary(this.#caller, output, canary);
        else if (output.type === 'fail' && output.isOverdue) deadline?.pass();
        else mailbox?.put(output);
      },
      own,
    });
  }

  /** Does as the queue says with one job. It rejects only with the signal's reason, at the deadline, or with what the task threw. */
  async run<T extends Tried>(progress: Progress, task: Task<T>): Promise<Ending<T>> {
    const caller = this.#caller;
    task.signal?.throwIfAborted();
    const call: Call = { canary: task.canary };
    const id = caller.push(progress, call, { deliversRedirect: task.deliversRedirect, canConfirm: !!task.tookEffect });
    if (id === undefined) return { stop: { type: 'fail', reason: 'invalid_url', host: '' } };
    const mailbox = new Mailbox<Heard>(caller.pump, () => caller.cancel(id));
    const deadline = new Deadline(this.#deadlineMs, task.signal);
    Object.assign(call, { mailbox, deadline });
    const { signal } = deadline;
    let last: Ending<T>['last'];
    try {
      for (;;) {
        const output = await mailbox.take(signal);
        signal?.throwIfAborted();
        if (output.type === 'send') {
          mailbox.leaveFor(output.timeouts.totalMs);
          last = (await this.#attempt(output, task, signal)) ?? last;
        } else if (output.type === 'again') last?.tried.discard?.();
        else if (output.type === 'confirm')
          caller.effect(id, (await unlessAborted(signal, task.tookEffect?.())) !== false);
        else if (output.type === 'deliver' && last?.tried.whenClosed) {
          last.tried.whenClosed((fault) => caller.done(id, fault));
          return { last };
        } else {
          caller.done(id);
          return { last, stop: output.type === 'fail' || output.type === 'postpone' ? output : undefined };
        }
      }
    } catch (error) {
      last?.tried.discard?.();
      caller.cancel(id);
      throw error;
    } finally {
      mailbox.close();
      call.mailbox = call.deadline = undefined;
      // The caller's signal can still abort a body that is streaming.
      if (last?.tried.whenClosed) last.tried.whenClosed(deadline.release);
      else deadline.release();
    }
  }

  async #attempt<T extends Tried>(sent: Sent, task: Task<T>, signal: Task<T>['signal']): Promise<Ending<T>['last']> {
    if (sent.mustRecord && task.recordSend) {
      await task.recordSend();
      signal?.throwIfAborted();
      if (!this.#caller.mayStillGo(sent)) return undefined;
    }
    const tried = await task.attempt(sent, signal);
    let reported: Reported | undefined;
    try {
      reported = this.#caller.report(sent, tried.outcome);
    } finally {
      if (!reported) tried.discard?.();
    }
    if (reported) task.attempts?.push(reported.event);
    return reported && { ...reported, tried };
  }
}
