// One driver's share of its engine's queue. It tells the session's listeners and the fleet of each change.
import { checkNow, told } from '../engine/convert.js';
import type {
  CallerOutput,
  JobOptions,
  JobOutput,
  Progress,
  ProxyNews,
  QueueOptions,
  Report,
  Send,
} from '../engine/queue.js';
import { robotsStart } from '../engine/robots.js';
import { wasm } from '../engine/wasm.js';
import type { Decision, EngineEvent, Fault, Outcome, ResponseOutcome } from '../types.js';
import { type AttemptEvent, type AttemptRecord, attemptEvent, type ForbearEvent } from './events.js';
import { withoutQueries } from './message.js';
import { type Listener, Pump } from './pump.js';
import type { Session } from './session.js';

/** An attempt that may go. */
export interface Sent extends Send {
  /** Numbers the session's sends. */
  number: number;
  at: number;
  host: string;
  /** Its proxy was reached, and asked for a tunnel. */
  isTunnelling?: boolean;
}

export type Heard = Exclude<JobOutput, Send> | Sent;

export interface Reported {
  decision: Decision;
  event: AttemptEvent;
}

/** What a driver does with its outputs. Neither method may throw. */
export interface Handler<T> {
  /** For a canary or a robots.txt, `payload` is that of the job whose request it is built from. */
  job(output: Heard, payload: T): void;
  own?(output: CallerOutput): void;
}

export class Caller<T> implements Listener {
  readonly session: Session;
  readonly pump: Pump;
  readonly #number: number;
  readonly #handler: Handler<T>;
  #options: QueueOptions;
  /** By their job's id. */
  readonly #out = new Map<number, Sent>();
  /** The attempts that were accepted with their body still streaming. */
  readonly #streaming = new Map<number, Sent>();

  /** Jobs whose outputs go to the reader of their body, while its rest is being fetched. */
  readonly diverted = new Map<number, (output: Heard) => void>();

  constructor(session: Session, options: QueueOptions, handler: Handler<T>) {
    this.session = session;
    this.pump = Pump.of(session.engine, session.clock);
    this.pump.member ??= session.member;
    // Only a crawl and a pool have slots and an end of their own.
    this.#number = this.pump.number(options.isCrawl || options.borrowsSlots ? undefined : JSON.stringify(options));
    this.#options = options;
    this.#handler = handler;
  }

  get isCrawl(): boolean {
    return this.#options.isCrawl === true;
  }

  /** It has jobs that have not ended, or an input. */
  get hasWork(): boolean {
    return this.pump.callers.has(this.#number);
  }

  /** Gives the job's id, or nothing if its URL is not one that can be sent. */
  push(
    progress: Progress,
    payload: T,
    { deliversRedirect = false, canConfirm = false, payloadBytes }: JobOptions = {},
  ): number | undefined {
    const now = this.#open();
    const id = this.pump.core.push(this.#number, progress, deliversRedirect, canConfirm, now, payloadBytes);
    if (id !== undefined) this.pump.keep(id, this, payload);
    return id;
  }

  openInput(): void {
    this.#open();
    this.pump.core.openInput(this.#number);
  }

  pulled(hasMore: boolean): void {
    this.pump.core.handlePulled(this.#number, hasMore);
    this.pump.runSoon();
  }

  /** Another library's pool has a slot free. */
  offer(): void {
    this.pump.core.handleOffer(this.#number);
    this.pump.run();
  }

  /** Begins nothing more. */
  drain(): void {
    this.#options = { ...this.#options, concurrency: 0 };
    if (this.hasWork) this.pump.core.open(this.#number, this.#options);
  }

  /** Gives nothing if the job has ended meanwhile. */
  report(sent: Sent, outcome: Outcome, key?: string): Reported | undefined {
    const at = this.#now();
    if (sent.isTunnelling) this.pump.core.handleTunnel(sent.id);
    const [head, edges] = told(outcome);
    const body = edges && sent.robotsFor !== undefined ? robotsStart((outcome as ResponseOutcome).body) : edges;
    const report: Report | null = this.pump.core.handleOutcome(sent.id, at, head, body);
    this.#out.delete(sent.id);
    if (!report) return undefined;
    const { decision, observation } = report;
    if (observation.partial && decision.action === 'accept') this.#streaming.set(sent.id, sent);
    const event = attemptEvent(sent, report, at, key);
    if (sent.proxy !== undefined) event.proxy = this.#options.proxyNames?.[sent.proxy];
    this.pump.member?.tend(sent.host);
    this.#emit(event);
    this.#tell(decision.events, at);
    return { decision, event };
  }

  /** For an attempt that was not made at once. If it may no longer go, its job waits again. */
  mayStillGo({ id }: Sent): boolean {
    const at = this.#now();
    return this.pump.core.handleDelay(id, at) || this.#takeBack(id, at);
  }

  /** The attempt has no outcome, and its job stays. */
  dropped({ id }: Sent, wasSent: boolean): void {
    const at = this.#now();
    this.pump.core.handleDropped(id, wasSent, at);
    this.#takeBack(id, at);
  }

  /** Call it on hearing of the redirect, before anything is awaited. */
  outOfScope(id: number): void {
    this.pump.core.handleOutOfScope(id, this.#now());
  }

  /** Whether a login that had run out has been renewed. It may be said at any time. */
  login(host: string, identity: string | undefined, isRenewed: boolean): void {
    this.pump.core.handleLogin(this.#number, host, identity, isRenewed, this.#now());
  }

  departure({ id }: Sent, hasLeft: boolean): void {
    this.pump.core.handleDeparture(id, hasLeft);
  }

  effect(id: number, tookEffect: boolean): void {
    this.pump.core.handleEffect(id, tookEffect, this.#now());
  }

  /** The job's page or failure has been handled. `fault` is what became of a body that did not arrive whole. */
  done(id: number, fault?: Fault): void {
    const at = this.#now();
    const events: EngineEvent[] = this.pump.core.handleDone(id, fault, at);
    this.#takeBack(id, at);
    this.#endBody(id, at, events, fault && { fault });
  }

  /** A body has failed when the user had had `bytes` of it. Returns whether the job is to be sent again for the rest. */
  cut(id: number, fault: Fault, bytes: number): boolean {
    const at = this.#now();
    const cut: { isExcused: boolean; events: EngineEvent[] } | null = this.pump.core.handleCut(id, fault, bytes, at);
    if (cut) this.#endBody(id, at, cut.events, { resumedAfter: fault, ...(!cut.isExcused && { fault }) });
    return !!cut;
  }

  #endBody(
    id: number,
    at: number,
    events: EngineEvent[],
    how: { fault?: Fault; resumedAfter?: Fault } | undefined,
  ): void {
    const sent = this.#streaming.get(id);
    if (!sent) return;
    this.#streaming.delete(id);
    this.pump.member?.tend(sent.host);
    this.#record({ type: 'body_end', at, id: sent.number, url: sent.job.url, ...how });
    this.#tell(events, at);
  }

  cancel(id: number): void {
    const at = this.#now();
    this.pump.core.cancelJob(id, at);
    this.#takeBack(id, at);
  }

  progress(id: number): Progress | null {
    return this.pump.core.progress(id);
  }

  /** When one of its jobs can next be sent, unless it has no work left. */
  nextSendAt(): number | undefined {
    return this.pump.core.nextSendAt(this.#number, this.session.clock.now());
  }

  /** Ends all its jobs. */
  close(): void {
    this.pump.run();
    const at = this.session.clock.now();
    this.pump.core.close(this.#number, at);
    this.pump.callers.delete(this.#number);
    for (const id of this.#out.keys()) this.#takeBack(id, at);
    this.pump.run();
  }

  hear(output: JobOutput, payload: unknown): void {
    if (output.type === 'fail' && output.isOverdue) this.#takeBack(output.id, this.pump.now);
    if (output.type === 'again' || output.type === 'forget') this.#streaming.delete(output.id);
    const heard = output.type === 'send' ? this.#noteSend(output) : output;
    const reader = output.type !== 'forget' && this.diverted.get(output.id);
    if (reader) reader(heard);
    else this.#handler.job(heard, payload as T);
  }

  hearOwn(output: CallerOutput | ProxyNews): void {
    if (output.type === 'finished') this.pump.callers.delete(this.#number);
    if (output.type === 'proxy') this.#tellOfProxy(output);
    else this.#handler.own?.(output);
  }

  #tellOfProxy({ proxy, restMs, healthy }: ProxyNews): void {
    const news = { host: null, proxy: this.#options.proxyNames?.[proxy] ?? '', healthy, at: this.pump.now };
    this.#emit(restMs === undefined ? { type: 'proxy_up', ...news } : { type: 'proxy_down', waitMs: restMs, ...news });
  }

  #emit(event: ForbearEvent): void {
    this.session.emit(this.#discreet(event));
  }

  #record(record: AttemptRecord): void {
    this.session.record(this.#discreet(record));
  }

  #discreet<R>(record: R): R {
    return this.#options.signsIn ? JSON.parse(withoutQueries(JSON.stringify(record))) : record;
  }

  #noteSend(send: Send): Sent {
    const { job, id } = send;
    const sent = Object.assign(send, {
      number: ++this.session.sends,
      at: this.pump.now,
      host: wasm().hostOf(job.url) ?? '',
    });
    this.#out.set(id, sent);
    this.pump.member?.tend(sent.host);
    this.#record({ type: 'send', at: sent.at, id: sent.number, job });
    return sent;
  }

  /** Notes that the queue has cancelled the job's attempt, if one was out. */
  #takeBack(id: number, at: number): false {
    const sent = this.#out.get(id);
    this.#out.delete(id);
    if (sent) {
      this.pump.member?.tend(sent.host);
      this.#record({ type: 'cancel', at, id: sent.number });
    }
    return false;
  }

  #tell(events: EngineEvent[], at: number): void {
    for (const event of events) this.#emit({ ...event, at });
  }

  /** The time for a call that changes the queue. */
  #now(): number {
    const now = checkNow(this.session.clock.now());
    this.pump.runSoon();
    return now;
  }

  #open(): number {
    const now = this.#now();
    this.pump.clock = this.session.clock;
    if (!this.hasWork) {
      this.pump.core.open(this.#number, this.#options);
      this.pump.callers.set(this.#number, this);
    }
    return now;
  }
}
