import { messageOf } from './driver/message.js';
import type { Block, Junk, Phase, Reason, Timer } from './types.js';

/** axios assigns to the `headers` of any error's `response`. On a plain `Response` that throws, and hides the error. */
function unlockHeaders(response: Response | undefined): void {
  if (response)
    Object.defineProperty(response, 'headers', { value: response.headers, writable: true, configurable: true });
}

/** A block page came with a status that would have passed for success, or a redirect led to a sign-in page. */
export class BlockedError extends Error {
  override readonly name = 'BlockedError';
  constructor(
    readonly reason: Reason,
    readonly block: Block,
    readonly response: Response,
  ) {
    super(`${response.url} is blocked (${block.vendor ? `${block.vendor} ` : ''}${block.kind}): ${block.evidence}`);
    unlockHeaders(response);
  }
}

/** The host is down, blocking us, or has asked for a long wait, so nothing was sent. Or its login has failed, with `cause`. */
export class HostUnavailableError extends Error {
  override readonly name = 'HostUnavailableError';
  constructor(
    readonly reason: Reason,
    readonly host: string,
    /** The time until it is worth trying again. */
    readonly retryInMs: number,
    options?: ErrorOptions,
  ) {
    const next = options ? messageOf(options.cause) : `try again in ${Math.ceil(retryInMs / 1000)} s`;
    super(`${host} is unavailable (${reason}); ${next}`, options);
  }
}

/** A 2xx response failed the `expect` check. If the check threw, that is the `cause`. */
export class InvalidContentError extends Error {
  override readonly name = 'InvalidContentError';
  readonly reason: Reason = 'invalid_content';
  constructor(
    why: string,
    readonly response: Response,
    options?: ErrorOptions,
  ) {
    super(`${response.url} failed its check: ${why}`, options);
    unlockHeaders(response);
  }
}

/** A 2xx response was junk, and the option `junk` is `'reject'`. */
export class JunkError extends Error {
  override readonly name = 'JunkError';
  constructor(
    /** `junk_page`, or `server_error` for a maintenance or error page that retries did not get past. */
    readonly reason: Reason,
    readonly junk: Junk,
    readonly response: Response,
  ) {
    super(`${response.url} is junk (${junk.kind}): ${junk.evidence}`);
    unlockHeaders(response);
  }
}

/** One of an attempt's timers fired, or the call's `deadlineMs` passed. */
export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';
  readonly reason: Reason = 'timeout';
  constructor(
    readonly timer: Timer | 'deadline',
    ms: number,
    readonly phase?: Phase,
  ) {
    super(`the ${timer} timer fired after ${ms} ms${phase ? `, in the ${phase} phase` : ''}`);
  }
}

/** A limit under `guard` refused an address, a redirect or a body. It is a `TypeError`, as in fetch. */
export class GuardError extends TypeError {
  override readonly name = 'GuardError';
  /** The reason in the style of Node's error codes. */
  readonly code: string;
  constructor(
    readonly reason: Reason,
    message: string,
    readonly response?: Response,
  ) {
    super(message);
    unlockHeaders(response);
    this.code = `FORBEAR_${reason.toUpperCase()}`;
  }
}
