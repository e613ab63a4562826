// The parts of the report that come from attempts.jsonl.
import { count, duration, percent, plural } from '../format.js';
import { type Bar, barChart, latencyChart } from './charts.js';
import { type Html, html, table } from './html.js';
import { OUTCOMES, type Outcome, type Tally } from './tally.js';
import { ENOUGH_SAMPLES, type HealthyTimes, MARGIN, SHARE, suggestTimers, type Timers } from './timers.js';

const HOSTS_SHOWN = 12;
const MOST_LABELS = 6;
const ROUND_SECONDS = [0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400];

const mostFirst = <K>(counts: Map<K, number>): [K, number][] => [...counts].sort((a, b) => b[1] - a[1]);

export function outcomesSection({ slices, sliceMs, starts, alerts }: Tally): Html {
  const kinds = Object.keys(OUTCOMES) as Outcome[];
  const steps = ROUND_SECONDS.map((seconds) => (seconds * 1000) / sliceMs).filter(Number.isInteger);
  const labelEvery =
    steps.find((step) => slices.length / step <= MOST_LABELS) ?? Math.ceil(slices.length / MOST_LABELS);
  const resumed = new Set(starts.slice(1).map((ms) => Math.floor(ms / sliceMs)));
  const bars = Array.from(slices, (slice, index): Bar => {
    const parts = kinds.map((kind) => ({ kind, value: slice?.get(kind) ?? 0 })).filter(({ value }) => value > 0);
    const lines = parts.map(({ kind, value }) => `${OUTCOMES[kind]}: ${count(value)}`);
    const time = index === 0 ? '0' : duration(index * sliceMs);
    const labelled = index % labelEvery === 0 && index <= slices.length * 0.9;
    return {
      label: labelled ? time : undefined,
      title: [time, ...lines].join('\n'),
      parts,
      marked: resumed.has(index),
    };
  });
  const legend = kinds.map((kind) => {
    const total = slices.reduce((sum, slice) => sum + (slice.get(kind) ?? 0), 0);
    return total > 0 && html`<span><i class="${kind}"></i>${OUTCOMES[kind]}: ${count(total)}</span>`;
  });
  const alertRows = alerts.map(({ atMs, text }) => [text, duration(atMs)]);
  return html`<section><h2>Outcomes over time</h2>
<p class="soft">Attempts per ${duration(sliceMs)} of running time.${resumed.size > 0 && ' A dashed line marks where a later run began.'}</p>
${barChart(bars, 'Attempts over time, by outcome')}<p class="legend">${legend}</p>
${alerts.length > 0 && html`<h3>Alerts</h3>${table(['What changed', '#After'], alertRows)}`}</section>`;
}

export function hostsSection({ hosts }: Tally): Html {
  const troubled = [...hosts].filter(([, host]) => host.faults > 0).sort(([, a], [, b]) => b.faults - a.faults);
  const rows = troubled.slice(0, HOSTS_SHOWN).map(([name, host]) => [
    html`<code>${name}</code>`,
    count(host.pages),
    count(host.faults),
    percent(host.faults / host.attempts),
    host.pausedMs > 0 ? duration(host.pausedMs) : '',
    mostFirst(host.causes)
      .slice(0, 3)
      .map(([cause, times]) => `${cause} ×${count(times)}`)
      .join(', '),
  ]);
  const cut = troubled.length > HOSTS_SHOWN ? ` These ${HOSTS_SHOWN} had the most.` : '';
  return html`<section><h2>Worst hosts</h2>
<p class="soft">${count(troubled.length)} of ${plural(hosts.size, 'host')} had a failed attempt.${cut}</p>
${rows.length > 0 && table(['Host', '#Pages', '#Failed attempts', '#Share', '#Paused for', 'Causes'], rows)}</section>`;
}

export function proxiesSection({ proxies: { all } }: Tally): Html | undefined {
  if (all.length === 0) return undefined;
  const rows = all.map(({ name, isDown, answers, failures, rests }) => [
    html`<code>${name}</code>`,
    isDown ? 'down' : 'well',
    ...[answers, failures, rests].map((figure) => count(figure)),
  ]);
  const areAllDown = all.every(({ isDown }) => isDown);
  return html`<section><h2>Proxies</h2>
<p class="soft">${areAllDown && 'Every proxy was down at the end. '}An attempt that fails on a proxy is not held against its host.</p>
${table(['Proxy', 'At the end', '#Answers', '#Failed attempts', '#Times rested'], rows)}</section>`;
}

export function rescuesSection({ rescues }: Tally): Html {
  const rows = [...rescues]
    .sort(([, a], [, b]) => b.rescued - a.rescued)
    .map(([cause, { rescued, lost, retries, delayMs }]) => [
      cause,
      count(rescued),
      count(lost),
      count(retries),
      rescued > 0 ? duration(delayMs / rescued) : '',
    ]);
  const headings = ['First failure', '#Pages rescued', '#Not rescued', '#Retries spent', '#Mean delay'];
  return html`<section><h2>What retries rescued</h2>
<p class="soft">${rows.length > 0 ? 'URLs that were tried again, by what went wrong first.' : 'No URL was tried twice.'}</p>
${rows.length > 0 && table(headings, rows)}</section>`;
}

const PHASES: [Exclude<keyof HealthyTimes, 'longestDownloadMs'>, string][] = [
  ['dns', 'DNS lookup'],
  ['tcp', 'TCP connection'],
  ['tls', 'TLS handshake'],
  ['firstByte', 'First byte'],
  ['body', 'Body'],
  ['silence', 'Longest silence'],
  ['total', 'Whole request'],
];

/** The headings, and then a row for each phase that was measured. */
export function phaseRows(healthy: HealthyTimes): string[][] {
  const rows = PHASES.filter(([phase]) => healthy[phase].count > 0).map(([phase, name]) => [
    name,
    count(healthy[phase].count),
    ...[0.5, 0.9, 0.99, SHARE, 1].map((share) => duration(healthy[phase].percentile(share))),
  ]);
  return [['Healthy times', 'Requests', 'Median', 'p90', 'p99', 'p99.9', 'Slowest'], ...rows];
}

export function timerFlags({ connectMs, silenceMs, totalMs }: Timers): string {
  return `--connect-timeout ${connectMs / 1000}s --silence-timeout ${silenceMs / 1000}s --total-timeout ${totalMs / 1000}s`;
}

export function latencySection({ healthy }: Tally): Html | undefined {
  const timers = suggestTimers(healthy);
  if (!timers) return undefined;
  const [[first = '', ...figures] = [], ...rows] = phaseRows(healthy);
  const few =
    healthy.total.count < ENOUGH_SAMPLES &&
    ` With only ${plural(healthy.total.count, 'healthy request')}, take them as a rough guess.`;
  return html`<section><h2>Latency</h2>
<p class="soft">Healthy requests only: those that gave a page. One on a connection already open has no lookup or handshake.</p>
${latencyChart(healthy.total)}
${table([first, ...figures.map((name) => `#${name}`)], rows)}
<h3>Suggested timers</h3>
<p class="soft">${MARGIN} times the p99.9, with a floor that outlasts a lost packet and the longest download.${few}</p>
<pre>${timerFlags(timers)}</pre>
<pre>"timeouts": { "connectMs": ${timers.connectMs}, "silenceMs": ${timers.silenceMs}, "totalMs": ${timers.totalMs} }</pre></section>`;
}
