// The policy's controls. The engine itself supplies their defaults and judges their values.
import { Engine, type Policy } from 'forbear';
import { numberOf } from './typed';

export const PRESETS = { default: 'Default', crawler: 'Crawler', polite: 'Polite', userUrl: 'User URL' };

export type Preset = keyof typeof PRESETS;

export interface Control {
  /** The option's path in a policy. */
  field: string;
  label: string;
  unit?: string;
  /** The slider's stops. A control without them is a switch. */
  stops?: number[];
  /** What a blank box means, where the option can be off. */
  blank?: string;
}

const DURATIONS = [100, 200, 300, 500, 1000, 2000, 3000, 5000, 10_000, 20_000, 30_000, 60_000];
const LONG_DURATIONS = [0, 1000, 3000, 5000, 10_000, 30_000, 60_000, 120_000, 300_000, 900_000, 1_800_000];
const PATIENCES = [...LONG_DURATIONS, 3_600_000, 7_200_000, 28_800_000];
const COUNTS = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16];

export const CONTROL_GROUPS: { title: string; controls: Control[] }[] = [
  {
    title: 'Pace per host',
    controls: [
      { field: 'pace.learn', label: 'Learn the rate' },
      { field: 'pace.concurrency', label: 'Requests at once', stops: COUNTS },
      { field: 'pace.perSecond', label: 'Fastest rate', unit: '/s', stops: [0.5, ...COUNTS, 25, 50], blank: 'none' },
    ],
  },
  {
    title: 'Retries',
    controls: [
      { field: 'retry.attempts', label: 'Attempts', stops: COUNTS },
      { field: 'retry.baseMs', label: 'First backoff', unit: 'ms', stops: DURATIONS },
      { field: 'retry.factor', label: 'Backoff factor', unit: '×', stops: [1, 1.5, 2, 2.5, 3, 4, 5] },
    ],
  },
  {
    title: 'Timeouts',
    controls: [
      { field: 'timeouts.learn', label: 'Learn the timers' },
      { field: 'timeouts.silenceMs', label: 'Longest silence', unit: 'ms', stops: DURATIONS },
    ],
  },
  {
    title: 'Outages and blocks',
    controls: [
      { field: 'breaker.failures', label: 'Failures to trip', stops: COUNTS },
      { field: 'breaker.openMs', label: 'Breaker open for', unit: 'ms', stops: [...DURATIONS, 300_000] },
      { field: 'block.pauseMs', label: 'Block pause', unit: 'ms', stops: LONG_DURATIONS },
      { field: 'patienceMs', label: 'Patience', unit: 'ms', stops: PATIENCES, blank: 'auto' },
    ],
  },
];

export const CONTROLS = CONTROL_GROUPS.flatMap(({ controls }) => controls);

/** The controls that were moved, by field. Numbers stay as they were typed. */
export type Changes = Record<string, string | boolean>;

type Options = Record<string, unknown>;

function optionValue(field: string, given: string | boolean): unknown {
  if (typeof given === 'boolean') return given;
  if (given.trim() === '' && CONTROLS.find((control) => control.field === field)?.blank) return false;
  return given.trim() !== '' && Number.isFinite(numberOf(given)) ? numberOf(given) : given;
}

export function policyOf(preset: Preset, changes: Changes): Policy {
  const policy: Options = preset === 'default' ? {} : { preset };
  for (const [field, given] of Object.entries(changes)) {
    const [group = '', key] = field.split('.');
    const value = optionValue(field, given);
    // Patience cannot be off: without a figure it is learned.
    if (field === 'patienceMs' && value === false) policy.learnPatience = true;
    else policy[group] = key ? { ...(policy[group] as Options), [key]: value } : value;
  }
  return policy;
}

/** The engine's objection to each change that it will not take, by field. */
export function policyProblems(changes: Changes): Record<string, string> {
  const problems: Record<string, string> = {};
  for (const [field, given] of Object.entries(changes)) {
    try {
      new Engine(policyOf('default', { [field]: given }));
    } catch (error) {
      const { message } = error as Error;
      const problem = message.slice(message.indexOf(field) + field.length).trim();
      problems[field] = `${problem.charAt(0).toUpperCase()}${problem.slice(1).replace(/\.?$/, '.')}`;
    }
  }
  return problems;
}

/** What `crawl` uses for each control under `preset`. */
export function presetValues(preset: Preset): Changes {
  const { policy } = new Engine(policyOf(preset, {}), { crawling: true });
  const resolved: Options = { ...policy, patienceMs: !policy.learnPatience && policy.patienceMs };
  return Object.fromEntries(
    CONTROLS.map(({ field, stops }) => {
      const value = field.split('.').reduce<unknown>((options, key) => (options as Options)[key], resolved);
      return [field, stops ? String(typeof value === 'number' ? value : '') : value === true];
    }),
  );
}
