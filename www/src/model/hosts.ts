// A host as its form holds it, and as the simulator takes it.
import type { FaultName, RateLimit, SimulatedHost } from 'forbear/testing';
import { hostOf, numberOf } from './typed';

export const MOST_HOSTS = 8;

export const REFUSALS = {
  hinted: { label: '429 with Retry-After', limit: { retryAfter: true } },
  bare429: { label: '429, no hint', limit: {} },
  bare403: { label: '403, no hint', limit: { refuseWith: 403 } },
  reset: { label: 'A reset connection', limit: { refuseWith: 'reset' } },
  bare503: { label: '503, no hint', limit: { refuseWith: 503 } },
  block: { label: 'Block page as 200', limit: { refuseWith: 'block', penaltyMs: 5000 } },
  quiet: { label: 'Wordless block page', limit: { refuseWith: 'quiet_block', penaltyMs: 5000 } },
} satisfies Record<string, { label: string; limit: Partial<RateLimit> }>;

/** What a blank box means. */
export const USUAL = { quotaPer: 60, strikes: 1 };
/** A ban counts the refusals of so long, as fail2ban does by default. */
const STRIKES_WITHIN_MS = 600_000;

export const OUTAGES = {
  status: { label: '503', with: 503 },
  refused: { label: 'Connection refused', with: 'refused' },
  stall: { label: 'Silence', with: 'stall' },
} satisfies Record<string, { label: string; with: number | FaultName }>;

/** Each number's label, unit and range. An optional one may be left blank. */
export const HOST_NUMBERS = {
  pages: { label: 'Pages', unit: '', min: 1, max: 1000, whole: true },
  latency: { label: 'Latency', unit: 'ms', min: 1, max: 60_000 },
  limit: { label: 'Rate limit', unit: '/s', min: 0.1, max: 1000, optional: true },
  burst: { label: 'Burst', unit: '', min: 1, max: 1000, optional: true },
  laterLimit: { label: 'Later limit', unit: '/s', min: 0.1, max: 1000, optional: true },
  changeAt: { label: 'From', unit: 's', min: 0, max: 3600, optional: true },
  quota: { label: 'Quota', unit: '', min: 1, max: 100_000, whole: true, optional: true },
  quotaPer: { label: 'Every', unit: 'min', min: 0.1, max: 1440, optional: true },
  banFor: { label: 'Bans for', unit: 'min', min: 0, max: 1440, optional: true },
  strikes: { label: 'After refusals', unit: '', min: 1, max: 1000, whole: true, optional: true },
  outageFor: { label: 'Down for', unit: 's', min: 0, max: 86_400, optional: true },
  outageAt: { label: 'From', unit: 's', min: 0, max: 3600, optional: true },
  errors: { label: 'Errors', unit: '%', min: 0, max: 100, optional: true },
  stalls: { label: 'Stalls', unit: '%', min: 0, max: 100, optional: true },
  cuts: { label: 'Cut bodies', unit: '%', min: 0, max: 100, optional: true },
} satisfies Record<string, NumberRule & { label: string; unit: string }>;

export type HostNumber = keyof typeof HOST_NUMBERS;

/** Numbers stay as they were typed, so that a wrong one can be shown with its message. */
export interface HostForm extends Record<HostNumber, string> {
  name: string;
  refusal: keyof typeof REFUSALS;
  outage: keyof typeof OUTAGES;
}

const BLANK = Object.fromEntries(Object.keys(HOST_NUMBERS).map((key) => [key, ''])) as Record<HostNumber, string>;

export function hostForm(name: string, given: Partial<HostForm> = {}): HostForm {
  return { ...BLANK, name, pages: '60', latency: '200', refusal: 'hinted', outage: 'status', ...given };
}

export interface NumberRule {
  min: number;
  max: number;
  whole?: boolean;
  optional?: boolean;
}

export function numberProblem(text: string, { min, max, whole, optional }: NumberRule): string | undefined {
  if (optional && text.trim() === '') return undefined;
  const value = text.trim() === '' ? Number.NaN : numberOf(text);
  if (value >= min && value <= max && (!whole || Number.isInteger(value))) return undefined;
  return `Enter a ${whole ? 'whole ' : ''}number from ${min} to ${max.toLocaleString('en')}.`;
}

export type HostProblems = Partial<Record<keyof HostForm, string>>;

export function hostProblems(host: HostForm, earlier: HostForm[]): HostProblems {
  const problems: HostProblems = {};
  for (const [key, rule] of Object.entries(HOST_NUMBERS) as [HostNumber, NumberRule][]) {
    const problem = numberProblem(host[key], rule);
    if (problem) problems[key] = problem;
  }
  if (!hostOf(host.name)) {
    problems.name = 'Enter a host name, such as shop.example or localhost:3000.';
  } else if (earlier.some(({ name }) => hostOf(name) === hostOf(host.name))) {
    problems.name = 'Another host has this name.';
  }
  const faulty = numberOf(host.errors) + numberOf(host.stalls) + numberOf(host.cuts);
  if (faulty > 100 && !problems.errors && !problems.stalls && !problems.cuts) {
    problems.cuts = 'The three faults add up to over 100%.';
  }
  return problems;
}

/** The form of a host without problems, as `simulatedHosts` takes it. */
export function simulatedHost(form: HostForm): SimulatedHost {
  const limitOf = (perSecond: string): RateLimit => ({
    perSecond: numberOf(perSecond),
    ...(numberOf(form.burst) ? { burst: numberOf(form.burst) } : {}),
    ...REFUSALS[form.refusal].limit,
  });
  const ms = (seconds: string): number => Math.round(numberOf(seconds) * 1000);
  const host: SimulatedHost = { latencyMs: numberOf(form.latency) };
  if (numberOf(form.limit)) host.limit = limitOf(form.limit);
  if (numberOf(form.laterLimit)) host.changes = [{ afterMs: ms(form.changeAt), limit: limitOf(form.laterLimit) }];
  if (numberOf(form.quota)) {
    const windowMs = Math.round((numberOf(form.quotaPer) || USUAL.quotaPer) * 60_000);
    host.limits = [{ requests: numberOf(form.quota), windowMs, ...REFUSALS[form.refusal].limit }];
  }
  if (numberOf(form.banFor)) {
    const [forMs, strikes] = [60 * ms(form.banFor), numberOf(form.strikes) || USUAL.strikes];
    if (forMs > 0) host.ban = { forMs, strikes, withinMs: STRIKES_WITHIN_MS, refuseWith: 403 };
  }
  if (numberOf(form.outageFor)) {
    host.outages = [{ afterMs: ms(form.outageAt), forMs: ms(form.outageFor), with: OUTAGES[form.outage].with }];
  }
  const [errors, stalls, cuts] = [numberOf(form.errors) / 200, numberOf(form.stalls) / 200, numberOf(form.cuts) / 100];
  const faults = Object.entries({ 502: errors, reset: errors, stall: stalls, drip: stalls, cut: cuts });
  if (errors + stalls + cuts > 0) host.faults = Object.fromEntries(faults.filter(([, chance]) => chance > 0));
  return host;
}
