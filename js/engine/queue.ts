// What crosses between a pump and the core's `Queue`. src/queue/output.rs says what each output asks for.
import type { Decision, Job, Junk, Observation, Reason, Timeouts } from '../types.js';

/** How one caller's jobs are run. */
export interface QueueOptions {
  isCrawl?: boolean;
  concurrency?: number;
  deadlineMs?: number;
  secondPass?: boolean;
  canaries?: boolean;
  storesInput?: boolean;
  robots?: string;
  borrowsSlots?: boolean;
  postpones?: boolean;
  logins?: string[];
  awaitsLogins?: boolean;
  signsIn?: boolean;
  proxies?: number;
  proxyList?: number;
  /** For events. The core knows a proxy by its place. */
  proxyNames?: readonly string[];
}

export interface JobOptions {
  deliversRedirect?: boolean;
  canConfirm?: boolean;
  payloadBytes?: number;
}

/** How far a job has got. */
export interface Progress {
  job: Job;
  notBefore?: number;
  /** When it stood so. */
  at?: number;
  mayHaveEffect?: boolean;
  pass?: 'first' | 'between' | 'second';
  earlierAttempts?: number;
}

export interface Resume {
  from: number;
  headers: [name: string, value: string][];
}

/** What a response is to the bytes that are held. src/queue/download.rs says what each asks for. */
export type Sequel =
  | { type: 'start'; length?: number; isResumable: boolean }
  | { type: 'continuation'; length: number }
  | { type: 'aside' }
  | { type: 'useless' };

export interface Send {
  type: 'send';
  id: number;
  canaryOf?: number;
  robotsFor?: number;
  job: Job;
  dropHeaders?: string[];
  hasBody: boolean;
  cookies?: string[];
  resume?: Resume;
  mustRecord: boolean;
  proxy?: number;
  bypassCache?: boolean;
  timeouts: Timeouts;
  maxBodyBytes?: number;
}

export interface Fail {
  type: 'fail';
  id: number;
  reason: Reason;
  retryable: boolean;
  notBefore?: number;
  host: string;
  attempts: number;
  requeued: boolean;
  isOverdue: boolean;
  junk?: Junk;
}

export interface Postpone {
  type: 'postpone';
  id: number;
  waitMs: number;
  progress: Progress;
}

export type JobOutput =
  | Send
  | Fail
  | Postpone
  | { type: 'deliver'; id: number; attempts: number; junk?: Junk }
  | { type: 'again'; id: number; reason: Reason; progress: Progress }
  | { type: 'reopen'; id: number; progress: Progress }
  | { type: 'confirm'; id: number }
  | { type: 'break_off'; id: number }
  | { type: 'forget'; id: number };

export interface LongWait {
  type: 'long_wait';
  host: string;
  identity?: string;
  reason: Reason;
  until: number;
  jobs: number;
  mayBeMore: boolean;
  endsAt: number;
}

export interface LoginWanted {
  type: 'login';
  host: string;
  identity?: string;
  url: string;
  pattern?: number;
}

export interface LoginLost {
  type: 'login_lost';
  host: string;
  identity?: string;
  isOverdue: boolean;
}

export interface ProxyNews {
  type: 'proxy';
  proxy: number;
  restMs?: number;
  healthy: number;
}

export type CallerOutput =
  LongWait | { type: 'pull'; count: number; bytes: number } | { type: 'finished' } | LoginWanted | LoginLost;

/** What `poll` gives. */
export type Output =
  | JobOutput
  | { type?: undefined; caller: number; output: CallerOutput | ProxyNews }
  | { type: 'sleep'; until: number; reason: Reason }
  | { type: 'idle' | 'finished' };

export interface Report {
  decision: Decision;
  observation: Observation;
}
