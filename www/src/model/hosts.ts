// A host as its form holds it, and as the simulator takes it.
import type { FaultName, RateLimit, SimulatedHost } from 'forbear/testing';

export const MOST_HOSTS = 8;

export const REFUSALS = {
  hinted: { label: '429 with Retry-After', limit: { retryAfter: true } },
  bare429: { label: '429, no hint', limit: {} },
  bare503: { label: '503, no hint', limit: { refuseWith: 503 } },
  block: { label: 'Block page as 200', limit: { refuseWith: 'block', penaltyMs: 5000 } },
  quiet: { label: 'Wordless block page', limit: { refuseWith: 'quiet_block', penaltyMs: 5000 } },
} satisfies Record<string, { label: string; limit: Partial<RateLimit> }>;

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
  const value = text.trim() === '' ? Number.NaN : Number(text);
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
  if (!/^([a-z0-9][a-z0-9-]{0,30}\.){1,3}[a-z]{2,20}$/.test(host.name) || !URL.canParse(`https://${host.name}`)) {
    problems.name = 'Enter a host name in small letters, such as shop.example.';
  } else if (earlier.some(({ name }) => name === host.name)) {
    problems.name = 'Another host has this name.';
  }
  const faulty = Number(host.errors) + Number(host.stalls) + Number(host.cuts);
  if (faulty > 100 && !problems.errors && !problems.stalls && !problems.cuts) {
    problems.cuts = 'The three faults add up to over 100%.';
  }
  return problems;
}

/** The form of a host without problems, as `simulatedHosts` takes it. */
export function simulatedHost(form: HostForm): SimulatedHost {
  const limitOf = (perSecond: string): RateLimit => ({
    perSecond: Number(perSecond),
    ...(Number(form.burst) ? { burst: Number(form.burst) } : {}),
    ...REFUSALS[form.refusal].limit,
  });
  const ms = (seconds: string): number => Math.round(Number(seconds) * 1000);
  const host: SimulatedHost = { latencyMs: Number(form.latency) };
  if (Number(form.limit)) host.limit = limitOf(form.limit);
  if (Number(form.laterLimit)) host.changes = [{ afterMs: ms(form.changeAt), limit: limitOf(form.laterLimit) }];
  if (Number(form.outageFor)) {
    host.outages = [{ afterMs: ms(form.outageAt), forMs: ms(form.outageFor), with: OUTAGES[form.outage].with }];
  }
  const [errors, stalls, cuts] = [Number(form.errors) / 200, Number(form.stalls) / 200, Number(form.cuts) / 100];
  const faults = Object.entries({ 502: errors, reset: errors, stall: stalls, drip: stalls, cut: cuts });
  if (errors + stalls + cuts > 0) host.faults = Object.fromEntries(faults.filter(([, chance]) => chance > 0));
  return host;
}
