import { crawl, type ForbearEvent } from 'forbear';
import { count, duration, rate } from '../ui/words';
import { Recorder } from './recorder';
import { CONCURRENCY, type Run, type Span, urlsOf, type World } from './world';

/** More than this could not be drawn. */
const MOST_REQUESTS = 50_000;

function addSpan(spans: Span[], span: Span): void {
  const last = spans.findLast(({ host, kind }) => host === span.host && kind === span.kind);
  if (last && last.end >= span.start) last.end = Math.max(last.end, span.end);
  else spans.push(span);
}

/** Records `event`, and says what it means for the host. */
function note(recorder: Recorder, event: ForbearEvent): string | undefined {
  const { run, elapsed: start } = recorder;
  switch (event.type) {
    case 'attempt': {
      const { attempt, waitMs } = event;
      const { action, reason } = event.hold === undefined ? event : { action: 'hold_back', reason: 'held' };
      recorder.attempt(event.url, { attempt, outcome: event.fault ?? event.status ?? reason, action, reason, waitMs });
      return undefined;
    }
    case 'host_paused':
      addSpan(run.spans, { host: event.host, kind: 'paused', start, end: start + event.waitMs });
      return `Host paused for ${duration(event.waitMs)}.`;
    case 'breaker_opened':
      addSpan(run.spans, { host: event.host, kind: 'breaker', start, end: start + event.waitMs });
      return `Breaker opened; one probe goes in ${duration(event.waitMs)}.`;
    case 'breaker_closed':
      return 'Breaker closed.';
    case 'pace_changed': {
      const perSecond = event.perSecond ?? null;
      run.rates.push({ host: event.host, at: start, perSecond });
      return `Pace set to ${perSecond ? `${rate(perSecond)}, ` : ''}${event.concurrency} at once.`;
    }
    case 'soft_block':
      Object.assign(run.attempts.at(-1) ?? {}, { evidence: event.evidence });
      return undefined;
    case 'canary_wanted':
      return 'A URL that was good is asked for again, as a check.';
    case 'hold_rejected':
      return 'The held pages were dropped, and will be fetched again.';
    case 'hold_released':
      return 'The held pages were real, and are delivered.';
    default:
      return undefined;
  }
}

export async function runForbear(world: World): Promise<Run> {
  const recorder = new Recorder(world);
  const { clock, transport, run } = recorder;
  const tooLong = new AbortController();
  await recorder.finish(
    crawl(urlsOf(world), {
      ...world.policy,
      concurrency: CONCURRENCY,
      clock,
      transport,
      seed: world.seed,
      signal: tooLong.signal,
      onPage: async (response, { url }) => recorder.keep(url, await response.text()),
      onFailure: ({ url, reason }) => recorder.fail(url, reason),
      onEvent(event) {
        const effect = note(recorder, event);
        if (effect) run.attempts.at(-1)?.effects.push(effect);
        if (run.attempts.length > MOST_REQUESTS) tooLong.abort();
      },
    }),
  );
  if (tooLong.signal.aborted) throw new Error(`it takes over ${count(MOST_REQUESTS)} requests. Try fewer attempts.`);
  return run;
}
