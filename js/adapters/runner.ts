import { Calls } from '../driver/call.js';
import type { Sent } from '../driver/caller.js';
import { type AttemptEvent, remember } from '../driver/events.js';
import { checkFunctions, type DriverOptions, needFunction } from '../driver/session.js';
import { describe as shown } from '../engine/convert.js';
import type { Fail } from '../engine/queue.js';
import type { Engine } from '../engine.js';
import { type CallOptions, checkCall } from '../fetch.js';
import type { Outcome } from '../types.js';
import { type Attempt, jobUrl, objection, openSession, refusalError, type Settled, timed } from './attempt.js';

const RUN_OPTIONS = ['describe', 'describeError', 'method', 'idempotent', 'tookEffect', 'identity', 'signal'];

/** What any call can say of its request. */
export interface JobOptions extends Omit<CallOptions, 'expect'> {
  /** Default: `GET`. It tells whether the request may be sent twice. */
  method?: string;
  /** Ends the call at once, whether it is waiting or sending. */
  signal?: AbortSignal | null;
}

export interface RunOptions<T> extends JobOptions {
  /** Says what the attempt resolved to: `{ status, headers, body, url }`, of which only the status is required. */
  describe(result: T): Outcome | Promise<Outcome>;
  /** For a client that throws on an error status: says which response is behind an error, if any. */
  describeError?(error: unknown): Outcome | undefined | Promise<Outcome | undefined>;
}

export interface Runner {
  <T>(url: string | URL, attempt: (attempt: Attempt) => T | PromiseLike<T>, options: RunOptions<T>): Promise<T>;
  readonly engine: Engine;
}

export function openCalls(options: DriverOptions): Calls {
  return new Calls(openSession(options), { canaries: true });
}

type Work<T> = (attempt: Attempt) => Promise<Settled<T>>;

/** Does as the queue says with one job, and ends as its last attempt did. `canary` makes its request again later. */
export async function runJob<T>(
  calls: Calls,
  url: string | URL,
  { work, canary }: { work: Work<T>; canary: Work<unknown> },
  { method, signal, ...call }: JobOptions,
): Promise<T> {
  if (typeof url !== 'string' && !(url instanceof URL)) throw new TypeError(`url must be a string, not ${shown(url)}`);
  if (method !== undefined && typeof method !== 'string')
    throw new TypeError(`method must be a string, not ${shown(method)}`);
  const { idempotent, identity, tookEffect } = checkCall(call, '');
  const { session } = calls;
  const job = { url: jobUrl(String(url)), method: method?.toUpperCase(), idempotent, identity };
  const attempts: AttemptEvent[] = [];
  const under = <R>(sent: Sent, each: Work<R>, stop?: AbortSignal | null): Promise<Settled<R>> =>
    timed(session, sent, stop, (attempt) => each({ ...attempt, url: String(url) }));
  try {
    const { last, stop } = await calls.run(
      { job },
      {
        attempt: (sent) => under(sent, work, signal),
        canary: (sent) => under(sent, canary),
        // Redirects are the client's business. One that it hands back is the result.
        deliversRedirect: true,
        signal,
        tookEffect,
        attempts,
      },
    );
    // A page that was held, and not delivered, has proved to be a block, or only junk.
    const isJunk = stop?.type === 'fail' && stop.reason === 'junk_page';
    if (!last || (stop && last.decision.hold && !isJunk))
      throw refusalError(stop as Fail, job.url, session.clock.now());
    const { tried, decision, event } = last;
    const error = objection(
      tried.outcome,
      isJunk ? { ...decision, action: 'give_up', reason: 'junk_page' } : decision,
      event,
    );
    if (error) throw error;
    if ('error' in tried) throw tried.error;
    return remember(tried.result, attempts);
  } catch (error) {
    throw remember(error, attempts);
  }
}

/**
 * Runs attempts of any kind under the engine. A call ends as its last attempt did, except that a block page rejects
 * with `BlockedError`. Turn the client's own retries off, or the two multiply.
 */
export function createRunner(options: DriverOptions = {}): Runner {
  const calls = openCalls(options);

  async function run<T>(
    url: string | URL,
    send: (attempt: Attempt) => T | PromiseLike<T>,
    runOptions: RunOptions<T>,
  ): Promise<T> {
    const { describe, describeError, ...job } = runOptions ?? {};
    needFunction('attempt', send);
    needFunction('describe', describe);
    checkFunctions({ describeError });
    for (const key in job) {
      if (!RUN_OPTIONS.includes(key)) throw new TypeError(`${key} is unknown: a run takes ${RUN_OPTIONS.join(', ')}`);
    }
    const work = async (attempt: Attempt): Promise<Settled<T>> => {
      let result: T;
      try {
        result = await send(attempt);
      } catch (error) {
        return { outcome: (await describeError?.(error)) || { error }, error };
      }
      try {
        return { outcome: await describe(result), result };
      } catch (error) {
        // `describe` may read the body, and so meet a cut in it.
        return { outcome: { error, sent: true }, error };
      }
    };
    return runJob(calls, url, { work, canary: work }, job);
  }
  return Object.assign(run, { engine: calls.session.engine });
}
