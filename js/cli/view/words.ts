// Events and reason codes as sentences.

import type { Failure } from '../../crawl/store.js';
import type { AttemptEvent, ForbearEvent } from '../../driver/events.js';
import { count, dateTime, duration, percent } from '../format.js';
import type { Tone } from './screen.js';

export interface Sentence {
  /** One word for the left margin. */
  label: string;
  tone: Tone | undefined;
  text: string;
}

const PAUSES: Record<string, string> = {
  server_wait: 'it asked us to wait',
  rate_limited: 'it is rate-limiting us',
  quota_spent: 'its quota is used up',
  blocked: 'it served a block page',
  forbidden: 'it keeps answering 403',
  login_required: 'it keeps asking us to sign in',
  breaker_open: 'it is failing (breaker open)',
  server_error: 'it is answering with errors',
  timeout: 'it did not answer in time',
  connect_failed: 'no connection could be made',
  connection_lost: 'it closed the connection',
  crawl_delay: 'its robots.txt sets a Crawl-delay',
  robots_unread: 'its robots.txt cannot be read',
  pace: 'it allows only a slow pace',
  network_down: 'no host can be reached',
  proxy_failed: 'every proxy is down',
};

export const whyPaused = (reason: string): string => PAUSES[reason] ?? reason;

const FAILURES: Record<string, string> = {
  ...PAUSES,
  robots_disallowed: 'its robots.txt forbids it',
  not_found: 'there is no such page',
  forbidden: 'it answered 403',
  client_error: 'it refused the request',
  server_error: 'it kept answering with an error',
  server_wait: 'it asked for a longer wait than is allowed',
  breaker_open: 'it kept failing',
  login_required: 'the login has run out, or there is none',
  proxy_failed: 'no proxy could be used',
  geo_blocked: 'it refuses visitors from this country or region, and waiting will not help',
  junk_page: 'it was not the page that was wanted',
  name_not_found: 'the name does not exist',
  dns_failed: 'the name could not be looked up',
  body_cut: 'the page stopped short',
  bad_certificate: 'its certificate is not valid',
  body_too_large: 'the page is over the size limit',
  outcome_unknown: 'the request may have taken effect, so it was not sent again',
  secrets_missing: 'a password or secret header has to be given again',
};

/** Words to follow a reason, if it has any. Spent attempts are explained by what they came to. */
export function whyFailed(reason: string, cause: string | undefined): string {
  const words = FAILURES[(reason === 'attempts_spent' && cause) || reason];
  return words ? `: ${words}` : '';
}

/** Such as `1,000+ URLs`. */
export const urlsBehind = ({ urls, mayBeMore }: { urls: number; mayBeMore: boolean }): string =>
  `${count(urls)}${mayBeMore ? '+' : ''} URL${urls === 1 && !mayBeMore ? '' : 's'}`;

/** A pause is stored, but the time of the last request, from which a `Crawl-delay` runs, is not. */
export const safeToStop = (waits: { reason: string }[]): string =>
  `It is safe to stop with Ctrl-C: the same command resumes${waits.some(({ reason }) => reason === 'crawl_delay') ? '' : ', and keeps to the wait'}.`;

const SIGNALS: Record<string, string> = {
  forbidden: '403s',
  blocked: 'block pages',
  timeout: 'timeouts',
  invalid_content: 'failed checks',
  retry: 'retries',
};

/** Retries are trouble that is being overcome, and are all that is left as a run ends. Those that fail are told then. */
export const isWorthTelling = ({ signal }: Extract<ForbearEvent, { type: 'alert' }>): boolean => signal !== 'retry';

export function describeAlert({ host, signal, baseline, ratio }: Extract<ForbearEvent, { type: 'alert' }>): string {
  return `${host ?? 'all hosts'}: ${SIGNALS[signal] ?? signal} rose from ${percent(baseline)} to ${percent(ratio)}`;
}

function describeAttempt(event: AttemptEvent): Sentence {
  const { action, attempt, url, method, fault, phase, status, reason, waitMs, latencyMs } = event;
  const outcome = fault ? `${fault}${phase ? ` (${phase})` : ''}` : `${status}`;
  const decision = waitMs === undefined ? action : `${action} ${duration(waitMs)}`;
  const settled = action === 'accept' || action === 'follow';
  return {
    label: `try ${attempt}`,
    tone: settled ? 'green' : action === 'give_up' || action === 'dead_letter' ? 'red' : 'yellow',
    text: `${method === 'GET' ? '' : `${method} `}${url}  ${outcome} in ${duration(latencyMs)} → ${decision} (${reason})${event.junk ? `, junk: ${event.junk.kind}` : ''}`,
  };
}

export function describeEvent(event: ForbearEvent): Sentence | undefined {
  const say = (label: string, tone: Tone, text: string): Sentence => ({ label, tone, text });
  switch (event.type) {
    case 'attempt':
      return describeAttempt(event);
    case 'host_paused':
      return say('paused', 'yellow', `${event.host} for ${duration(event.waitMs)}: ${whyPaused(event.reason)}`);
    case 'breaker_opened':
      return say('paused', 'yellow', `${event.host} for ${duration(event.waitMs)}: ${whyPaused('breaker_open')}`);
    case 'long_wait': {
      const wait = `${event.host} until ${dateTime(event.until)} (${duration(event.waitMs)}): ${whyPaused(event.reason)}`;
      return say(
        'waiting',
        'yellow',
        `${wait}. ${urlsBehind(event)} behind it, done by about ${dateTime(event.endsAt)}`,
      );
    }
    case 'crawl_delay': {
      const { host, delayMs, askedMs } = event;
      if (delayMs === 0) return say('pace', 'cyan', `${host}: its robots.txt no longer sets a Crawl-delay`);
      const kept = askedMs > delayMs ? `; keeping to the limit of ${duration(delayMs)}` : '';
      const text = `${host}: its robots.txt asks for ${duration(askedMs)} between pages${kept}`;
      return say('pace', 'cyan', `${text}, so 1,000 pages take ${duration(delayMs * 1000)}`);
    }
    case 'breaker_closed':
      return say('back', 'green', `${event.host} answered the probe (breaker closed)`);
    case 'soft_block':
      return say('blocked', 'yellow', `${event.url}  ${event.kind}${event.vendor ? ` from ${event.vendor}` : ''}`);
    case 'pace_changed': {
      const rate = event.perSecond ? `${Number(event.perSecond.toPrecision(2))} a second, ` : '';
      return say('pace', 'cyan', `${event.host}: ${rate}${event.concurrency} at once (${event.reason})`);
    }
    case 'alert':
      return say('alert', 'red', describeAlert(event));
    case 'network_down':
      return say('offline', 'red', 'no host can be reached; waiting for the network, at no cost to any URL');
    case 'login_lost':
      return say('login', 'red', `${event.host}: ${event.error}`);
    case 'proxy_down': {
      const others = event.healthy > 0 ? `${count(event.healthy)} still well` : 'every proxy is down';
      return say(
        'proxy',
        event.healthy > 0 ? 'yellow' : 'red',
        `${event.proxy} failed, and rests for ${duration(event.waitMs)}; ${others}`,
      );
    }
    case 'proxy_up':
      return say('proxy', 'green', `${event.proxy} is back`);
    case 'network_up':
      return say('online', 'green', 'the network is back');
    default:
      return undefined;
  }
}

/** Such as `attempts_spent (server_error, 503)`. */
export function failureReason({ reason, cause, status, junk }: Failure): string {
  const details = [cause === reason ? undefined : cause, junk?.kind, status].filter(Boolean);
  return details.length > 0 ? `${reason} (${details.join(', ')})` : reason;
}
