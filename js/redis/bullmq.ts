// A BullMQ processor. BullMQ knows its special errors by name, so nothing is imported from it.

import { onAbort } from '../driver/abort.js';
import { type Call, Client, type FetchOptions } from '../driver/client.js';
import type { Exchange } from '../driver/exchange.js';
import type { Ending } from '../driver/pursue.js';
import { isSafe, nextHop, type Outgoing, outgoing } from '../driver/request.js';
import { needFunction } from '../driver/session.js';
import { describe } from '../engine/convert.js';
import { wasm } from '../engine/wasm.js';
import type { Job, Reason } from '../types.js';
import { Backlog, HOLD_MS } from './backlog.js';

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

function failure({ last, refusal }: Ending<Exchange>, host: string): UnrecoverableError {
  const { reason, notBefore } = refusal ?? (last as NonNullable<typeof last>).decision;
  if (!last) return new UnrecoverableError(reason, `no request could be sent to ${host}`, notBefore);
  const { attempt, status, fault, cause, outcome } = last.event;
  const seen = [status === undefined ? fault : `HTTP ${status}`, cause === fault ? undefined : cause, outcome.invalid];
  const detail = `${seen.filter(Boolean).join(', ')} from ${host} at attempt ${attempt}`;
  return new UnrecoverableError(reason, detail, notBefore);
}

/** One run of one queued job, until it ends or is delayed. */
class Run {
  readonly #client: Client;
  readonly #backlog: Backlog;
  readonly #queued: QueueJob;
  readonly #controller = new AbortController();
  #notes: Notes;
  #job: Job = { url: '' };
  #leaveLine: ((isSending: boolean) => void) | undefined;

  constructor(client: Client, backlog: Backlog, queued: QueueJob) {
    this.#client = client;
    this.#backlog = backlog;
    this.#queued = queued;
    this.#notes = (queued.data?.forbear as Notes | undefined) ?? { version: NOTES_VERSION };
  }

  async fetch(token: string | undefined, signal: AbortSignal | undefined): Promise<Exchange> {
    signal?.throwIfAborted();
    const request = await this.#read();
    const unwatch = onAbort(signal, () => this.#controller.abort(signal?.reason));
    let ending: Ending<Exchange>;
    try {
      this.#queue(0);
      ending = await this.#client.run(request, this.#job, this.#call());
    } catch (error) {
      if (error instanceof DelayedError) {
        await this.#note({ job: this.#job.attempts || this.#job.hops ? this.#job : undefined });
        await this.#queued.moveToDelayed(Date.now() + error.ms, token);
      }
      throw error;
    } finally {
      unwatch();
      this.#leaveLine?.(false);
    }
    const { last, refusal } = ending;
    if (!refusal && last?.decision.action === 'accept') {
      await this.#note({ sent: this.#notes.sent });
      return last.tried;
    }
    last?.tried.discard?.();
    return this.#fail(failure(ending, this.#host));
  }

  get #host(): string {
    return wasm().hostOf(this.#job.url) ?? '';
  }

  async #read(): Promise<Outgoing> {
    const { url, method, headers, body, idempotent, identity } = this.#queued.data ?? {};
    const { version, job, sent } = this.#notes;
    if (version !== NOTES_VERSION)
      throw new UnrecoverableError('caller_error', `data.forbear has version ${describe(version)}, not 1`);
    if (typeof url !== 'string' || wasm().hostOf(url) === undefined)
      throw new UnrecoverableError('invalid_url', `data.url must be an http or https URL, not ${describe(url)}`);
    if (sent)
      return this.#fail(new UnrecoverableError('outcome_unknown', 'it went out before, and may have had effect'));
    try {
      if (body !== undefined && typeof body !== 'string') throw new TypeError('data.body must be a string');
      const request = await outgoing(url, { method, headers, body });
      this.#job = job ?? { url: request.url, method: request.method, idempotent, identity };
      if (!this.#job.hops) return request;
      return nextHop(request, this.#job, this.#client.session.engine.policyFor(request.url).guard.secretHeaders);
    } catch (error) {
      throw new UnrecoverableError('caller_error', (error as Error).message);
    }
  }

  #call(): Call {
    return {
      signal: this.#controller.signal,
      beforeSend: ({ job }) => {
        this.#leaveLine?.(true);
        return isSafe(job) ? undefined : this.#note({ sent: true });
      },
      onDecision: ({ action, job, waitMs = 0 }) => {
        this.#job = job;
        if (action === 'wait' || action === 'retry_now' || action === 'follow') this.#queue(waitMs);
      },
    };
  }

  /** Waits in place if that will be brief, and otherwise stops the run so that the job is delayed. */
  #queue(waitMs: number): void {
    const delay = (ms: number): void => this.#controller.abort(new DelayedError(ms));
    if (waitMs > HOLD_MS) delay(waitMs);
    else this.#leaveLine = this.#backlog.enter(this.#host, this.#job.identity, delay);
  }

  /** So that a failed job that is retried by hand starts afresh. */
  async #fail(error: UnrecoverableError): Promise<never> {
    await this.#note({});
    throw error;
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
  const backlog = new Backlog(client.session);
  return async (job, token, signal) => {
    const page = await new Run(client, backlog, job).fetch(token, signal);
    try {
      return await onPage((page.respond as () => Response)(), job);
    } finally {
      page.discard?.();
    }
  };
}
