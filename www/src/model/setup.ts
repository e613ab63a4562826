// Everything that the visitor has chosen, and its form in a link.
import type { World } from '../sim/world';
import {
  type HostForm,
  hostForm,
  hostProblems,
  MOST_HOSTS,
  numberProblem,
  OUTAGES,
  REFUSALS,
  simulatedHost,
} from './hosts';
import { type Changes, CONTROLS, PRESETS, type Preset, policyOf, policyProblems } from './policy';
import { SITUATIONS, type Situation } from './situations';
import { hostOf, numberOf } from './typed';

export interface Setup {
  hosts: HostForm[];
  preset: Preset;
  changes: Changes;
  seed: string;
}

export const FIRST_SETUP: Setup = { hosts: SITUATIONS[0].hosts, preset: 'default', changes: {}, seed: '1' };

export const situationOf = ({ hosts }: Setup): Situation | undefined =>
  SITUATIONS.find((situation) => JSON.stringify(situation.hosts) === JSON.stringify(hosts));

export function problemsOf({ hosts, changes, seed }: Setup) {
  const problems = {
    hosts: hosts.map((host, index) => hostProblems(host, hosts.slice(0, index))),
    policy: policyProblems(changes),
    seed: numberProblem(seed, { min: 0, max: 999_999, whole: true }),
  };
  const any = !!problems.seed || [problems.policy, ...problems.hosts].some((found) => Object.keys(found).length > 0);
  return { ...problems, any };
}

export type Problems = ReturnType<typeof problemsOf>;

/** A setup without problems, ready to run. */
export const worldOf = ({ hosts, preset, changes, seed }: Setup): World => ({
  hosts: Object.fromEntries(hosts.map((host) => [hostOf(host.name), simulatedHost(host)])),
  pages: Object.fromEntries(hosts.map((host) => [hostOf(host.name), numberOf(host.pages)])),
  policy: policyOf(preset, changes),
  seed: numberOf(seed),
});

/** The part of a link after `#`, such as `situation=outage&retry.attempts=2`. Defaults are left out. */
export function toFragment(setup: Setup): string {
  const fragment = new URLSearchParams();
  const situation = situationOf(setup);
  if (situation) fragment.set('situation', situation.id);
  for (const host of situation ? [] : setup.hosts) {
    fragment.append('host', JSON.stringify(Object.fromEntries(Object.entries(host).filter(([, value]) => value))));
  }
  if (setup.preset !== FIRST_SETUP.preset) fragment.set('preset', setup.preset);
  for (const [field, value] of Object.entries(setup.changes)) fragment.set(field, String(value));
  if (setup.seed !== FIRST_SETUP.seed) fragment.set('seed', setup.seed);
  return fragment.toString();
}

function readHost(json: string): HostForm {
  const given = JSON.parse(json);
  const text = (key: string): string => (typeof given[key] === 'string' ? given[key] : '');
  const host = Object.fromEntries(Object.keys(hostForm('')).map((key) => [key, text(key)])) as unknown as HostForm;
  if (!Object.hasOwn(REFUSALS, host.refusal) || !Object.hasOwn(OUTAGES, host.outage)) throw new Error('unknown choice');
  return host;
}

/** The setup in a link, or `undefined` if the link is damaged. */
export function fromFragment(text: string): Setup | undefined {
  const fragment = new URLSearchParams(text.replace(/^#/, ''));
  const id = fragment.get('situation') ?? SITUATIONS[0].id;
  const preset = fragment.get('preset') ?? FIRST_SETUP.preset;
  let hosts: HostForm[] | undefined;
  try {
    hosts = fragment.has('host')
      ? fragment.getAll('host').map(readHost)
      : SITUATIONS.find((situation) => situation.id === id)?.hosts;
  } catch {
    return undefined;
  }
  if (!hosts || hosts.length > MOST_HOSTS || !Object.hasOwn(PRESETS, preset)) return undefined;
  const changes: Changes = {};
  for (const { field, stops } of CONTROLS) {
    const value = fragment.get(field);
    if (value !== null) changes[field] = stops ? value : value === 'true';
  }
  return { hosts, preset: preset as Preset, changes, seed: fragment.get('seed') ?? FIRST_SETUP.seed };
}
