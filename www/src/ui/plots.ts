// The two plots of a lane. Colours are CSS variables, so a change of theme needs no redraw.
import * as Plot from '@observablehq/plot';
import type { RateLimit, SimulatedHost } from 'forbear/testing';
import type { Attempt, AttemptKind, Run, Span } from '../sim/world';

export const KINDS: Record<AttemptKind, { label: string; symbol: Plot.SymbolName; size: number }> = {
  page: { label: 'Page', symbol: 'circle', size: 1.7 },
  refused: { label: 'Refused', symbol: 'times', size: 2.8 },
  error: { label: 'Error or timeout', symbol: 'triangle', size: 2.6 },
  block: { label: 'Block page', symbol: 'square', size: 2.8 },
};

export const SPANS: Record<Span['kind'], string> = {
  paused: 'Host paused',
  breaker: 'Breaker open',
  second: 'Second pass',
};

/** What the plots of one host share, so that its two lanes can be compared by eye. */
export interface Frame {
  host: SimulatedHost;
  pages: number;
  endMs: number;
  topRate: number;
  compact: boolean;
}

const MARGINS = { marginLeft: 34, marginRight: 10, marginTop: 20 };
const HOUR_MS = 3_600_000;
const STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600].map((s) => s * 1000);

const stepFor = (endMs: number, most: number): number =>
  STEPS.find((step) => endMs / step <= most) ?? HOUR_MS * 10 ** Math.ceil(Math.log10(endMs / most / HOUR_MS));

function timeAxis(endMs: number, width: number) {
  const step = stepFor(endMs, width / 70);
  const [unit, unitMs] = step >= HOUR_MS ? ['h', HOUR_MS] : step >= 60_000 ? ['min', 60_000] : ['s', 1000];
  const ticks = Array.from({ length: Math.floor(endMs / step) + 1 }, (_, index) => index * step);
  const tickFormat = (ms: number): string => (ms ? `${Number((ms / unitMs).toFixed(1))} ${unit}` : '0');
  return { domain: [0, endMs], ticks, tickFormat, tickSize: 0, tickPadding: 7, label: null };
}

const countAxis = (top: number, label: string, ticks: number) => ({
  domain: [0, top],
  label,
  labelArrow: false,
  ticks,
  tickSize: 0,
  tickFormat: '~f',
  grid: true,
});

/** From the end of each failed attempt to the start of the next on the same page. */
function waitsOf(attempts: Attempt[]): { page: number; start: number; end: number }[] {
  const last = new Map<number, Attempt>();
  return attempts.flatMap((attempt) => {
    const before = last.get(attempt.page);
    last.set(attempt.page, attempt);
    return before && before.kind !== 'page' ? [{ page: attempt.page, start: before.end, end: attempt.start }] : [];
  });
}

/** One row for each page, with its attempts along the time axis. */
export function attemptsPlot({ attempts, spans }: Run, { pages, endMs, compact }: Frame, width: number) {
  const [second, pauses] = [
    spans.filter(({ kind }) => kind === 'second'),
    spans.filter(({ kind }) => kind !== 'second'),
  ];
  const wide = pauses.filter(({ start, end }) => ((end - start) / endMs) * width > 90);
  const label = { text: ({ kind }: Span) => SPANS[kind], fill: 'var(--text)', stroke: 'var(--card)', fontWeight: 600 };
  return Plot.plot({
    ...MARGINS,
    width,
    height: compact ? 130 : 205,
    marginBottom: 6,
    x: { domain: [0, endMs], axis: null },
    y: { ...countAxis(pages, 'page number', Math.min(pages, compact ? 2 : 4)), insetTop: 4 },
    marks: [
      Plot.rect(spans, { x1: 'start', x2: 'end', fill: ({ kind }: Span) => `url(#${kind})` }),
      Plot.ruleX(second, { x: 'start', stroke: 'var(--learned)' }),
      Plot.ruleY(waitsOf(attempts), {
        y: 'page',
        x1: 'start',
        x2: 'end',
        stroke: 'var(--wait)',
        strokeDasharray: '2 2',
      }),
      Object.entries(KINDS).map(([kind, { symbol, size }]) => {
        const ofKind = attempts.filter((attempt) => attempt.kind === kind);
        const colour = `var(--${kind})`;
        const paint = symbol === 'times' ? { stroke: colour, strokeWidth: 1.2 } : { fill: colour };
        return [
          Plot.ruleY(ofKind, { y: 'page', x1: 'start', x2: 'end', stroke: colour, strokeOpacity: 0.5 }),
          Plot.dot(ofKind, { x: 'end', y: 'page', symbol, r: size, ...paint }),
        ];
      }),
      Plot.text(wide, { ...label, x: ({ start, end }: Span) => (start + end) / 2, frameAnchor: 'top', dy: 6 }),
      // A pass may be short, so its name stands beside it, on the side that has room.
      second.map((span) => {
        const side =
          span.start > endMs / 2 ? ({ textAnchor: 'end', dx: -4 } as const) : ({ textAnchor: 'start', dx: 4 } as const);
        return Plot.text([span], { ...label, ...side, x: 'start', frameAnchor: 'bottom', dy: -6 });
      }),
    ],
  });
}

/** Requests a second, in about 60 bins. */
export function sentRates(attempts: Attempt[], endMs: number): { start: number; end: number; perSecond: number }[] {
  const step = stepFor(endMs, 70);
  const counts = new Map<number, number>();
  for (const { start } of attempts) {
    const bin = start - (start % step);
    counts.set(bin, (counts.get(bin) ?? 0) + 1);
  }
  return [...counts].map(([start, sent]) => ({
    start,
    end: Math.min(start + step, endMs),
    perSecond: (sent * 1000) / step,
  }));
}

const rateOf = (limit: RateLimit): number =>
  'perSecond' in limit ? limit.perSecond : (1000 * limit.requests) / limit.windowMs;

/** The rate that can be kept up: that of the tightest limit. */
export function trueLimits({ limit, limits = [], changes = [] }: SimulatedHost): Run['rates'] {
  return [{ afterMs: 0, limit }, ...changes].map(({ afterMs, limit }) => {
    const rates = [...(limit ? [limit] : []), ...limits].map(rateOf);
    return { host: '', at: afterMs, perSecond: rates.length > 0 ? Math.min(...rates) : null };
  });
}

function stepLine(rates: Run['rates'], endMs: number, style: Plot.LineOptions) {
  const points = rates
    .filter(({ at }) => at <= endMs)
    .flatMap(({ at, perSecond }, index) =>
      [at, Math.min(rates[index + 1]?.at ?? endMs, endMs)].map((x) => [x, perSecond]),
    );
  return Plot.line(points, { ...style, clip: true });
}

/** The rate sent, the rate learned, and the rate that the host really allows. */
export function ratePlot({ attempts, rates }: Run, { host, endMs, topRate, compact }: Frame, width: number) {
  const [unit, scale] = topRate < 0.5 ? ['minute', 60] : ['second', 1];
  return Plot.plot({
    ...MARGINS,
    width,
    height: compact ? 100 : 140,
    marginBottom: 22,
    x: timeAxis(endMs, width),
    y: {
      ...countAxis(topRate * scale, `requests a ${unit}`, compact ? 2 : 3),
      transform: (rate: number | null) => rate && rate * scale,
    },
    marks: [
      Plot.rectY(sentRates(attempts, endMs), {
        x1: 'start',
        x2: 'end',
        y2: 'perSecond',
        y1: 0,
        fill: 'var(--sent)',
        insetRight: 1,
        clip: true,
      }),
      Plot.ruleY([0], { stroke: 'var(--line-strong)' }),
      stepLine(rates, attempts.at(-1)?.end ?? 0, { stroke: 'var(--learned)', strokeWidth: 2.2 }),
      stepLine(trueLimits(host), endMs, { stroke: 'var(--text)', strokeWidth: 1.3, strokeDasharray: '5 4' }),
    ],
  });
}
