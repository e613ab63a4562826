// Events and reason codes as sentences.

import type { Failure } from '../../crawl/store.js';
import type { AttemptEvent, ForbearEvent } from '../../driver/events.js';
import { duration, percent } from '../format.js';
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
};

export const whyPaused = (reason: string): string => PAUSES[reason] ?? reason;

const SIGNALS: Record<string, string> = {
  forbidden: '403s',
  blocked: 'block pages',
  timeout: 'timeouts',
  invalid_content: 'failed checks',
  retry: 'retries',
};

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
    text: `${method === 'GET' ? '' : `${method} `}${url}  ${outcome} in ${duration(latencyMs)} → ${decision} (${reason})`,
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
    case 'network_up':
      return say('online', 'green', 'the network is back');
    default:
      return undefined;
  }
}

/** Such as `attempts_spent (server_error, 503)`. */
export function failureReason({ reason, cause, status }: Failure): string {
  const details = [cause === reason ? undefined : cause, status].filter(Boolean);
  return details.length > 0 ? `${reason} (${details.join(', ')})` : reason;
}
