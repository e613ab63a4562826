import { crawl, type ForbearEvent } from 'forbear';
import { duration, rate } from '../ui/words';
import { Recorder } from './recorder';
import { CONCURRENCY, type Run, type Span, urlsOf, type World } from './world';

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
      const { attempt, action, reason, waitMs } = event;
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
      return 'Page held back while a known good URL is checked.';
    case 'hold_rejected':
      return 'The held pages were dropped, and will be fetched again.';
    case 'hold_released':
      return 'The held pages were real, and are delivered.';
    default:
      return undefined;
  }
}

export function runForbear(world: World): Promise<Run> {
  const recorder = new Recorder(world);
  const { clock, transport, run } = recorder;
  return recorder.finish(
    crawl(urlsOf(world), {
      ...world.policy,
      concurrency: CONCURRENCY,
      clock,
      transport,
      seed: world.seed,
      onPage: async (response, { url }) => recorder.keep(url, await response.text()),
      onEvent(event) {
        const effect = note(recorder, event);
        if (effect) run.attempts.at(-1)?.effects.push(effect);
      },
    }),
  );
}
