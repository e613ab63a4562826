// What a run's junk comes to, and what to do about it: for the last lines and for the report.
import type { JunkCounts } from '../crawl/junk.js';
import { count, plural } from './format.js';

const GROUPS_SHOWN = 5;

const ADVICE: Record<string, string> = {
  script_shell:
    'empty until scripts run, so use a browser: see createGoto, the Playwright adapter, in docs/adapters.md',
  not_found: 'these pages are gone, so check the list',
  maintenance: 'the site was down for work; --reject-junk waits that out',
  error: 'the site failed; --reject-junk tries such pages again',
  placeholder: 'a parked, suspended or unbuilt site, or a stand-in',
};

export const adviceOn = (kind: string): string => ADVICE[kind] ?? '';

type Count = { host: string; kind: string; total: number };

/** The largest first. */
export function junkGroups(counts: JunkCounts = {}): Count[] {
  return Object.entries(counts)
    .flatMap(([host, kinds]) => Object.entries(kinds).map(([kind, total]) => ({ host, kind, total })))
    .sort((a, b) => b.total - a.total);
}

export const junkTotal = (groups: Count[]): number => groups.reduce((sum, { total }) => sum + total, 0);

/** A line for each kind, with the hosts that gave most of it, and a line of advice. */
export function junkLines(counts: JunkCounts | undefined): string[] {
  const groups = junkGroups(counts);
  const lines = [...new Set(groups.map(({ kind }) => kind))].flatMap((kind) => {
    const own = groups.filter((group) => group.kind === kind);
    const hosts = own
      .slice(0, GROUPS_SHOWN)
      .map(({ host, total }) => (own.length > 1 ? `${host} (${count(total)})` : host));
    const more = own.length > GROUPS_SHOWN ? ` and ${plural(own.length - GROUPS_SHOWN, 'other host')}` : '';
    return [`${count(junkTotal(own))} ${kind} on ${hosts.join(', ')}${more}`, `  ${adviceOn(kind)}`];
  });
  return lines.map((line, at) => `  ${at === 0 ? 'Junk   ' : '       '} ${line}`);
}
