/** The part of a request that is under way, or in which it failed. */
export type Phase = 'dns' | 'connect' | 'tls' | 'first_byte' | 'body';

/** One of an attempt's three timers. */
export type Timer = 'connect' | 'silence' | 'total';

/** Why a request got no whole response. Later versions may add codes. */
export type Fault =
  | 'name_not_found'
  | 'dns_failed'
  | 'connect_failed'
  | 'tls_failed'
  | 'bad_certificate'
  | 'connection_lost'
  | 'body_cut'
  | 'bad_response'
  | 'timeout'
  | 'network_error'
  | 'proxy_failed'
  | 'too_many_redirects'
  | 'address_refused'
  | 'body_too_large'
  | 'aborted'
  | 'caller_error'
  | 'tls_refused'
  | 'local_shortage';

/** Why the engine decided as it did. Later versions may add codes. */
export type Reason =
  | Fault
  | 'ok'
  | 'redirect'
  | 'bad_redirect'
  | 'link_expired'
  | 'partial_content'
  | 'not_found'
  | 'forbidden'
  | 'client_error'
  | 'server_error'
  | 'rate_limited'
  | 'blocked'
  | 'login_required'
  | 'geo_blocked'
  | 'junk_page'
  | 'invalid_content'
  | 'invalid_url'
  | 'outcome_unknown'
  | 'attempts_spent'
  | 'server_wait'
  | 'quota_spent'
  | 'breaker_open'
  | 'probing'
  | 'host_busy'
  | 'pace'
  | 'retry_budget'
  | 'robots_disallowed'
  | 'robots_unread'
  | 'crawl_delay'
  | 'out_of_scope'
  | 'network_down';

/** A request to admit. Only `url` is required. After a report, go on with `decision.job`, as it is. */
export interface Job {
  url: string;
  /** Default: `GET`. */
  method?: string;
  /** An opaque name for the proxy or account that sends it. Blocks and rate limits are kept apart for each. */
  identity?: string;
  /** Whether sending it twice is harmless. Default: by its method. */
  idempotent?: boolean;
  /** Its body is a stream, so it cannot be sent twice. */
  once?: boolean;
  /** Count the host's patience from this Unix time at the earliest. For a dead letter that is queued again. */
  patientFrom?: number;
  /** The attempts spent so far. */
  attempts?: number;
  /** The redirects followed so far. */
  hops?: number;
  /** The URL first asked for, once it has been redirected. */
  firstUrl?: string;
  /** An earlier redirect led to another origin, so secret headers stay behind even if this hop is on the first. */
  leftOrigin?: boolean;
  /** Of the jobs that wait for one host, admit the lowest rank first. A new job has rank 0. */
  rank?: number;
  /** The engine's own notes. */
  memo?: unknown;
}

declare const opaque: unique symbol;

/** Stands for one attempt. Report or cancel it, once. */
export interface Permit {
  readonly [opaque]: 'permit';
}

/** The timers of one attempt. */
export interface Timeouts {
  connectMs: number;
  silenceMs: number;
  totalMs: number;
  minBytesPerSecond: number;
}

export interface SendStep {
  action: 'send';
  host: string;
  permit: Permit;
  timeouts: Timeouts;
}

export interface WaitStep {
  action: 'wait';
  host: string;
  /** For `host_busy`, `probing` and `network_down` it is only a hint: the next report may end the wait. */
  waitMs: number;
  reason: Reason;
}

export interface StopStep {
  action: 'dead_letter' | 'give_up';
  host: string;
  reason: Reason;
  /** The Unix time in milliseconds before which it will not work. */
  notBefore?: number;
}

/** The answer to `admit`. */
export type Step = SendStep | WaitStep | StopStep;

/** How long each part of an attempt took. */
export interface Timings {
  dnsMs?: number;
  connectMs?: number;
  tlsMs?: number;
  /** From sending the request until the headers were in. With a plain fetch it includes the three above. */
  firstByteMs?: number;
  bodyMs?: number;
  /** The longest gap in the body. */
  longestSilenceMs?: number;
}

/** A `Headers`, a `Map`, a list of pairs or a plain object. */
export type HeadersLike =
  Iterable<readonly [string, string]> | Record<string, string | number | readonly string[] | null | undefined>;

export type BodyLike = string | ArrayBuffer | ArrayBufferView;

export interface OutcomeDetails {
  timings?: Timings;
  /** The size of the decoded body, where `body` is only its first part. */
  bytes?: number;
  /** The phase in which it failed. */
  phase?: Phase;
  /** Whether the request went out. Give `false` only if it provably did not: a POST is then sent again. */
  sent?: boolean;
}

export interface ResponseOutcome extends OutcomeDetails {
  status: number;
  headers?: HeadersLike;
  body?: BodyLike | null;
  /** The final URL, if the client followed redirects by itself. */
  url?: string;
  /** Why the caller's own check of a 2xx failed. Blocks and server hints are judged before it. */
  invalid?: string;
}

/** An outcome as `attempts.jsonl` records it: no headers and no body, yet enough for the same decision. */
export interface Observation extends OutcomeDetails {
  status?: number;
  fault?: Fault;
  timeout?: Timer;
  /** The response turns the request away for now, in a way that its status does not show. */
  throttled?: boolean;
  retryAfterMs?: number;
  location?: string;
  block?: Block;
  junk?: Junk;
  invalid?: string;
  /** The body was still streaming. */
  partial?: boolean;
  /** Why the response, though nothing is wrong with it, is not the job's page. */
  shortfall?: Reason;
  /** Why the job goes on at once, with nothing held against it or its host. */
  excused?: Reason;
  /** The sign-in page that it leads to is for a login that has run out, and is no block. */
  signedOut?: boolean;
}

/** What came of an attempt: a response, whatever the client threw, or a timer that fired. */
export type Outcome = ResponseOutcome | (OutcomeDetails & ({ error: unknown } | { timeout: Timer } | { fault: Fault }));

/** A recognised block. */
export interface Block {
  kind: 'challenge' | 'captcha' | 'denied' | 'rate_limit' | 'login' | 'geo';
  /** The anti-bot product that served it, if known. */
  vendor: string | null;
  /** What was seen, in words that can be checked against the response. */
  evidence: string;
}

/** What came in place of the page. */
export type JunkKind = 'not_found' | 'script_shell' | 'maintenance' | 'error' | 'placeholder';

/** A page that came as a success, and is not the one that was wanted. */
export interface Junk {
  kind: JunkKind;
  /** What was seen, in words that can be checked against the response. */
  evidence: string;
}

/** A ratio that the engine watches. */
export type Signal = 'forbidden' | 'blocked' | 'timeout' | 'invalid_content' | 'retry';

/** Something that an attempt changed or showed. Later versions may add types. */
export type EngineEvent =
  | { type: 'breaker_opened'; host: string; waitMs: number }
  | { type: 'breaker_closed'; host: string }
  | { type: 'host_paused'; host: string; identity?: string; reason: Reason; waitMs: number }
  | ({ type: 'soft_block'; host: string; url: string } & Block)
  | {
      type: 'pace_changed';
      host: string;
      identity?: string;
      perSecond: number | null;
      concurrency: number;
      reason: 'refused' | 'latency' | 'raised' | 'no_cure';
    }
  | {
      type: 'alert' /** `null` if the jump is spread over several hosts. */;
      host: string | null;
      signal: Signal;
      ratio: number;
      baseline: number;
    }
  | { type: 'canary_wanted'; host: string; url: string; job: Job }
  | { type: 'hold_released' | 'hold_rejected'; host: string; hold: number }
  | { type: 'crawl_delay'; host: string; delayMs: number; askedMs: number }
  | { type: 'network_down' | 'network_up'; host: string };

export type Action = 'accept' | 'follow' | 'retry_now' | 'wait' | 'give_up' | 'dead_letter';

/** The answer to `report`. */
export interface Decision {
  action: Action;
  reason: Reason;
  /** What the attempt itself came to, where that is not the reason: the `timeout` behind `attempts_spent`, say. */
  cause?: Reason;
  /** The job to admit next. */
  job: Job;
  events: EngineEvent[];
  /** With `wait`. With `outcome_unknown`: the job may go again after this, if it proves to have had no effect. */
  waitMs?: number;
  /** With `dead_letter`: the Unix time in milliseconds before which it will not work. */
  notBefore?: number;
  /** With `accept`: keep the page back until a `hold_released` or `hold_rejected` event has this number. */
  hold?: number;
  /** The page is junk, where the option `junk` is on. */
  junk?: Junk;
}

/** The share of recent attempts, from 0 to 1, that showed each signal. */
export interface Ratios {
  forbidden: number;
  blocked: number;
  timeout: number;
  invalidContent: number;
  retry: number;
}

/** What the engine knows of one host. */
export interface HostStatus {
  host: string;
  breaker: 'closed' | 'open' | 'half_open';
  /** Jobs that have failed in a row. */
  failures: number;
  /** Why nothing may go to it now, if that is so. */
  paused: Reason | null;
  /** The time left of that pause, or 0. */
  waitMs: number;
  inFlight: number;
  /** The most requests at once, learned or configured. */
  concurrency: number;
  /** The most requests a second, learned or configured. */
  perSecond: number | null;
  /** What is left of its advertised quota. */
  quotaRemaining: number | null;
  /** The timers that a first try gets. */
  timeouts: Timeouts;
  /** Attempts reported. */
  requests: number;
  ratios: Ratios;
}

/** How the whole run is going. */
export interface Stats {
  /** Requests sent, redirect hops included. */
  requests: number;
  /** Those that were retries. */
  retries: number;
  accepted: number;
  inFlight: number;
  /** Hosts remembered. */
  hosts: number;
  /** The hosts to which nothing may go now. */
  paused: { host: string; identity?: string; reason: Reason; waitMs: number }[];
  networkDown: boolean;
  ratios: Ratios;
  /** What retrying has gained, by the cause of the first failure, and the retries and the added-up delay it cost. */
  rescued: { cause: Reason; pages: number; retries: number; delayMs: number }[];
}

/** A whole engine's state: JSON-safe, and readable by every later version. */
export interface Snapshot {
  readonly version: number;
  readonly at: number;
  readonly hosts: readonly HostState[];
}

/** One host's state, with times relative to the moment of export. */
export interface HostState {
  readonly version: number;
  readonly host: string;
  readonly state: unknown;
}
