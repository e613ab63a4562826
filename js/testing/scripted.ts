import { type Clock, systemClock } from '../clock.js';
import type { HeadersInit } from '../web-types.js';
import { type Answer, type FaultName, serve } from './answers.js';
import { anObject, anything, atLeast, type Check, listOf, refuse, shape, statusOrFault } from './checks.js';
import { type TestTransport, testTransport } from './test-transport.js';

export interface ScriptedResponse {
  /** Default 200. */
  status?: number;
  headers?: HeadersInit;
  /** Default: a page that names the URL, or a short error page. */
  body?: string | Uint8Array;
  /** The time until the headers come. Default: the transport's `latencyMs`. */
  latencyMs?: number;
}

/** One answer: a status, a named fault, a response in full, or an error to throw. */
export type ScriptStep = number | FaultName | ScriptedResponse | Error;

/** The answers in order, for every URL alike, or by URL, by path or under `'*'`. The last answer repeats. */
export type Script = readonly ScriptStep[] | Record<string, ScriptStep | readonly ScriptStep[]>;

export interface ScriptedOptions {
  /** The clock for latency and for `requests[].at`. Default: that of `createFetch` or `crawl`. */
  clock?: Clock;
  /** Default 0. */
  latencyMs?: number;
}

export interface ScriptedRequest {
  at: number;
  url: string;
  method: string;
  headers: Headers;
  body: RequestInit['body'];
}

export interface ScriptedTransport extends TestTransport {
  /** Every request so far, in order. */
  readonly requests: readonly ScriptedRequest[];
}

/** `instanceof` misses errors from another realm, as Node's own are under Jest. */
const isError = (step: unknown): step is Error => typeof step === 'object' && !!step && 'message' in step;

const checkResponse = shape({ status: statusOrFault, headers: anything, body: anything, latencyMs: atLeast(0) });
const checkStep: Check = (step, field) => {
  if (!isError(step)) (typeof step === 'object' ? checkResponse : statusOrFault)(step, field);
};

function stepsByKey(script: Script): Map<string, readonly ScriptStep[]> {
  if (typeof script !== 'object' || script === null)
    refuse('script', 'must be a list of answers, such as [503, 200], or an object of such lists');
  const entries = Object.entries(Array.isArray(script) ? { '*': script } : script);
  return new Map(
    entries.map(([key, given]) => {
      const field = Array.isArray(script) ? 'script' : `script['${key}']`;
      const steps = [given].flat();
      if (steps.length === 0) refuse(field, 'needs at least one answer');
      listOf(checkStep)(steps, field);
      if (key === '*' || key.startsWith('/')) return [key, steps];
      if (!URL.canParse(key)) refuse(field, "must be keyed by a URL, a path that starts with '/', or '*'");
      return [new URL(key).href, steps];
    }),
  );
}

function answerOf(step: ScriptStep, latencyMs: number): Answer {
  if (typeof step !== 'object' || isError(step)) return { what: step, latencyMs };
  return { what: step.status ?? 200, headers: step.headers, body: step.body, latencyMs: step.latencyMs ?? latencyMs };
}

/**
 * A transport that answers from a script. Each URL goes through its answers by itself.
 *
 * @example scriptedTransport({ '/flaky': [503, 503, 200], '/slow': ['stall', 200], '*': 404 }, { clock })
 */
export function scriptedTransport(script: Script, options: ScriptedOptions = {}): ScriptedTransport {
  shape({ clock: anObject, latencyMs: atLeast(0) })(options, 'options');
  const { latencyMs = 0 } = options;
  let { clock = systemClock() } = options;
  const agreeOnClock = (drivers: Clock | undefined): Clock | undefined => {
    clock = options.clock ?? drivers ?? systemClock();
    return options.clock;
  };
  const byKey = stepsByKey(script);
  const asked = new Map<string, number>();
  const requests: ScriptedRequest[] = [];

  const transport = testTransport((url, init) => {
    const { href, pathname, search } = url;
    requests.push({
      at: clock.now(),
      url: href,
      method: init.method,
      headers: new Headers(init.headers),
      body: init.body,
    });
    const steps = byKey.get(href) ?? byKey.get(pathname + search) ?? byKey.get(pathname) ?? byKey.get('*');
    if (!steps) throw new Error(`The script has no answer for ${href}. It has: ${[...byKey.keys()].join(', ')}`);
    const turn = asked.get(href) ?? 0;
    asked.set(href, turn + 1);
    return serve(answerOf(steps[Math.min(turn, steps.length - 1)] as ScriptStep, latencyMs), url, init, clock);
  }, agreeOnClock);
  return Object.assign(transport, { requests });
}
