// Bar charts in plain HTML and CSS, so that the report needs no script and its labels keep their size on a phone.
import { count, duration } from '../format.js';
import type { Histogram } from './histogram.js';
import { type Html, html } from './html.js';

export interface Bar {
  /** Shown under the bar's left edge. */
  label?: string | undefined;
  /** Shown on hover. */
  title: string;
  parts: { kind: string; value: number }[];
  /** A run starts here. */
  marked?: boolean;
}

function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const steps = power === 1 ? [2, 4, 6, 8, 10] : [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10];
  return Math.round(power * (steps.find((step) => step * power >= value) ?? 10));
}

export function barChart(bars: Bar[], description: string): Html {
  const top = roundUp(Math.max(...bars.map(({ parts }) => parts.reduce((sum, { value }) => sum + value, 0))));
  const columns = bars.map(({ label, title, parts, marked }) => {
    const stack = parts
      .filter(({ value }) => value > 0)
      .map(({ kind, value }) => html`<i class="${kind}" style="height:${((value / top) * 100).toFixed(2)}%"></i>`);
    return html`<div class="bar${marked ? ' marked' : ''}" title="${title}">${stack}${label && html`<span>${label}</span>`}</div>`;
  });
  return html`<div class="chart" role="img" aria-label="${description}">
<div class="axis"><span>${count(top)}</span><span>${count(top / 2)}</span><span>0</span></div>
<div class="bars">${columns}</div></div>`;
}

const LATENCY_EDGES = [0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, 6e4, 3e5];

export function latencyChart(times: Histogram): Html {
  const counts = LATENCY_EDGES.map(() => 0);
  for (const [ms, requests] of times.buckets()) {
    const index = LATENCY_EDGES.findLastIndex((edge) => edge <= ms);
    counts[index] = (counts[index] ?? 0) + requests;
  }
  const bars = LATENCY_EDGES.map((edge, index): Bar => {
    const [value = 0, next] = [counts[index], LATENCY_EDGES[index + 1]];
    const range = next ? `${duration(edge)} to ${duration(next)}` : `over ${duration(edge)}`;
    return {
      label: index % 3 === 1 ? duration(edge) : undefined,
      title: `${range}: ${count(value)}`,
      parts: [{ kind: 'time', value }],
    };
  });
  return barChart(bars, 'How many healthy requests took how long');
}
