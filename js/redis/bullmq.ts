// A BullMQ processor. BullMQ knows its special errors by name, so nothing is imported from it.

import type { Calls, Ending } from '../driver/call.js';
import { Client, type FetchOptions } from '../driver/client.js';
import type { Exchange } from '../driver/exchange.js';
import { type Outgoing, outgoing } from '../driver/request.js';
import { needFunction } from '../driver/session.js';
import { describe } from '../engine/convert.js';
import type { Fail } from '../engine/queue.js';
import { wasm } from '../engine/wasm.js';
import { callsOf } from '../fetch.js';
import type { Job, Reason } from '../types.js';

/** A job's data. Other fields are yours, and are left as they are. */
export interface FetchJobData {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** Whether sending it twice is harmless. Default: by its method. */
  idempotent?: boolean;
  /** An opaque name for the proxy or account that sends it. */
  identity?: string;
  /** Your own note, as in `crawl`. `onPage` finds it in `job.data.data`. */
  data?: unknown;
  /** The processor's own notes, while the job is delayed. */
  forbear?: unknown;
}

/** What the processor uses of a BullMQ `Job`. */
export interface QueueJob {
  data: FetchJobData;
  updateData(data: never): Promise<unknown>;
  moveToDelayed(timestamp: number, token?: string): Promise<unknown>;
}

export interface ProcessorOptions<J extends QueueJob, Result> extends FetchOptions {
  /** Gets each accepted response. What it returns is the job's result; if it throws, BullMQ's own `attempts` apply. */
  onPage(response: Response, job: J): Result | Promise<Result>;
}

const NOTES_VERSION = 1;

/** `data.forbear`. */
interface Notes {
  version: number;
  /** The engine's job, with the attempts spent. */
  job?: Job;
  /** A request that is not idempotent has gone out. If this is found at the start, its worker died. */
  sent?: boolean;
}

/** Fails a job for good. The message, which is BullMQ's `failedReason`, begins with the reason. */
class UnrecoverableError extends Error {
  override readonly name = 'UnrecoverableError';
  constructor(
    readonly reason: Reason,
    detail: string,
    readonly notBefore?: number,
  ) {
    super(`${reason}: ${detail}`);
  }
}

/** Tells BullMQ that the job has been moved to its delayed set. */
class DelayedError extends Error {
  override readonly name = 'DelayedError';
  constructor(readonly ms: number) {
    super('the job waits for its host');
  }
}

function failure({ reason, host, notBefore }: Fail, last: Ending<Exchange>['last']): UnrecoverableError {
  if (!last) {
    const detail = reason === 'outcome_unknown' ? 'it went out before, and may have had effect' : undefined;
    return new UnrecoverableError(reason, detail ?? `no request could be sent to ${host}`, notBefore);
  }
  const { attempt, status, fault, cause, outcome } = last.event;
  const seen = [status === undefined ? fault : `HTTP ${status}`, cause === fault ? undefined : cause, outcome.invalid];
  const detail = `${seen.filter(Boolean).join(', ')} from ${host} at attempt ${attempt}`;
  return new UnrecoverableError(reason, detail, notBefore);
}

/** One run of one queued job, until it ends or is delayed. */
class Run {
  readonly #queued: QueueJob;
  #notes: Notes;

  constructor(queued: QueueJob) {
    this.#queued = queued;
    this.#notes = (queued.data?.forbear as Notes | undefined) ?? { version: NOTES_VERSION };
  }

  async fetch(
    client: Client,
    calls: Calls,
    token: string | undefined,
    signal: AbortSignal | undefined,
  ): Promise<Exchange> {
    signal?.throwIfAborted();
    const request = await this.#read();
    const { idempotent, identity } = this.#queued.data;
    const { job = { url: request.url, method: request.method, idempotent, identity }, sent } = this.#notes;
    const { last, stop } = await calls.run(
      { job, mayHaveEffect: sent },
      {
        attempt: (each, signal) => client.send(request, each, { signal }),
        recordSend: () => this.#note({ sent: true }),
        signal,
      },
    );
    if (last && !stop) {
      await this.#note({ sent: this.#notes.sent });
      return last.tried;
    }
    last?.tried.discard?.();
    if (stop?.type !== 'postpone') {
      // So that a failed job that is retried by hand starts afresh.
      await this.#note({});
      throw failure(stop as Fail, last);
    }
    const next = stop.progress.job;
    await this.#note({
      job: next.attempts || next.hops ? next : undefined,
      sent: stop.progress.mayHaveEffect || undefined,
    });
    await this.#queued.moveToDelayed(Date.now() + stop.waitMs, token);
    throw new DelayedError(stop.waitMs);
  }

  async #read(): Promise<Outgoing> {
    const { url, method, headers, body } = this.#queued.data ?? {};
    const { version } = this.#notes;
    if (version !== NOTES_VERSION)
      throw new UnrecoverableError('caller_error', `data.forbear has version ${describe(version)}, not 1`);
    if (typeof url !== 'string' || wasm().hostOf(url) === undefined)
      throw new UnrecoverableError('invalid_url', `data.url must be an http or https URL, not ${describe(url)}`);
    try {
      if (body !== undefined && typeof body !== 'string') throw new TypeError('data.body must be a string');
      return await outgoing(url, { method, headers, body });
    } catch (error) {
      throw new UnrecoverableError('caller_error', (error as Error).message);
    }
  }

  async #note({ job, sent }: Omit<Notes, 'version'>): Promise<void> {
    if (job === this.#notes.job && sent === this.#notes.sent) return;
    this.#notes = { version: NOTES_VERSION, job, sent };
    await this.#queued.updateData({ ...this.#queued.data, forbear: job || sent ? this.#notes : undefined } as never);
  }
}

/**
 * A processor for a BullMQ `Worker`, which fetches each job's `data.url`. A host's wait delays its jobs without using
 * a BullMQ attempt or stopping the queue, and a final failure lands in the failed set with its reason.
 */
export function bullmqProcessor<J extends QueueJob = QueueJob, Result = unknown>(
  options: ProcessorOptions<J, Result>,
): (job: J, token?: string, signal?: AbortSignal) => Promise<Result> {
  const { onPage, ...rest } = options ?? {};
  needFunction('onPage', onPage);
  const client = new Client(rest, { others: ['onPage'] });
  const calls = callsOf(client, { postpones: true });
  return async (job, token, signal) => {
    const page = await new Run(job).fetch(client, calls, token, signal);
    try {
      return await onPage((page.respond as () => Response)(), job);
    } finally {
      page.discard?.();
    }
  };
}
