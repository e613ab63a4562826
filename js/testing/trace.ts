import type { LogRecord, Withdrawal } from '../crawl/store.js';
import type {
  AttemptEvent,
  AttemptRecord,
  ForbearEvent,
  LoginEvent,
  LongWaitEvent,
  ProxyEvent,
} from '../driver/events.js';
import type { SharingEvent } from '../driver/shared.js';
import type { Decision, EngineEvent } from '../types.js';
import { anObject, listOf, refuse } from './checks.js';

const UNTOLD = new Set(['type', 'at', 'host', 'job', 'until', 'endsAt']);

export function decisionText(decision: Pick<Decision, 'action' | 'reason' | 'waitMs' | 'hold'>): string {
  const { action, reason, waitMs, hold } = decision;
  return `${action}${waitMs === undefined ? '' : ` ${waitMs} ms`} (${reason}${hold === undefined ? '' : ', held'})`;
}

function word(value: unknown): string {
  if (typeof value === 'number') return `${Number.isInteger(value) ? value : Number(value.toPrecision(3))}`;
  return typeof value === 'string' && /^[!-~]+$/.test(value) ? value : JSON.stringify(value);
}

export function eventText(event: EngineEvent | SharingEvent | LongWaitEvent | LoginEvent | ProxyEvent): string {
  const details = Object.entries(event)
    .filter(([key, value]) => !UNTOLD.has(key) && value !== undefined && value !== null)
    .map(([key, value]) => ` ${key}=${word(value)}`);
  return `${event.host ?? 'all hosts'}: ${event.type}${details.sort().join('')}`;
}

export const outcomeText = ({ status, fault }: AttemptEvent): string =>
  [status, fault].filter((part) => part !== undefined).join(' ');

/** Of a log's records, only attempts and the engine's events have a `host`. */
export const isEvent = (record: LogRecord): record is ForbearEvent => 'host' in record;

type Told = ForbearEvent | Withdrawal;

const isTold = (record: LogRecord): record is Told => isEvent(record) || record.type === 'withdrawn';

function lineText(event: Told): string {
  if (event.type === 'withdrawn') return `${word(event.url)}: withdrawn (${event.reason})`;
  if (event.type !== 'attempt') return eventText(event);
  return `${event.method} ${word(event.url)} #${event.attempt}: ${outcomeText(event)} -> ${decisionText(event)}`;
}

/**
 * One line for each attempt and engine event, with its time since the first request. It takes what `onEvent` got,
 * `attemptsOf(response)`, or the records of `attempts.jsonl`. On a virtual clock, and with a seed, the text is the
 * same on every run and in every runtime, so it suits a snapshot test.
 */
export function formatTrace(records: Iterable<AttemptRecord>): string {
  if (typeof records === 'string' || !(Symbol.iterator in Object(records)))
    refuse('records', 'must be a list: events, attemptsOf(response), or the parsed lines of attempts.jsonl');
  const all: LogRecord[] = [...records];
  listOf(anObject)(all, 'records');
  const events = all.filter(isTold);
  const began = (event: Told): number => event.at - (event.type === 'attempt' ? event.latencyMs : 0);
  const start = events.reduce((first, event) => Math.min(first, began(event)), Number.POSITIVE_INFINITY);
  return events.map((event) => `${((event.at - start) / 1000).toFixed(3)}s ${lineText(event)}`).join('\n');
}
