import assert from 'node:assert/strict';

/** An instant in 2026. */
export const NOW = 1_792_567_560_000;
export const URL = 'https://example.com/';

/** The permit for a job, or a URL, that must be let go. */
export function permitFor(engine, job, now) {
  const step = engine.admit(typeof job === 'string' ? { url: job } : job, now);
  assert.equal(step.action, 'send', `${step.action} (${step.reason})`);
  return step.permit;
}

/** Admits a job and reports its outcome in the same instant. */
export const attempt = (engine, job, outcome, now) => engine.report(permitFor(engine, job, now), outcome, now);

export const asksToWait = (seconds) => ({ status: 429, headers: { 'retry-after': String(seconds) } });
