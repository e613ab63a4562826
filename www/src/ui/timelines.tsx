import { Fragment } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { PLAIN, workersFor } from '../sim/plain-loop';
import type { Attempt, Comparison, Run } from '../sim/world';
import { Drops } from './drops';
import { Inspector } from './inspector';
import { Lane } from './lane';
import { Legend } from './legend';
import { type Frame, sentRates, trueLimits } from './plots';
import { describeHost, duration } from './words';

const CLIENTS = [
  ['forbear', 'forbear'],
  ['plain', 'Plain retry loop'],
] as const;

function partOf(run: Run, name: string): Run {
  const here = ({ host }: { host: string }): boolean => host === name;
  return {
    ...run,
    drops: run.drops.filter(here),
    attempts: run.attempts.filter(here),
    spans: run.spans.filter(here),
    rates: run.rates.filter(here),
  };
}

function rowsOf({ world, forbear, plain }: Comparison) {
  const hosts = Object.entries(world.hosts);
  return hosts.map(([name, host]) => {
    const runs = { forbear: partOf(forbear, name), plain: partOf(plain, name) };
    const attempts = [runs.forbear.attempts, runs.plain.attempts];
    const endMs = 1.02 * Math.max(1, ...attempts.map((list) => list.at(-1)?.end ?? 0));
    const highest = (rates: { perSecond: number | null }[]): number =>
      Math.max(0, ...rates.map((rate) => rate.perSecond ?? 0));
    const [sent, limit] = [highest(attempts.flatMap((list) => sentRates(list, endMs))), highest(trueLimits(host))];
    // A burst far above the limit is cut off, or it would flatten the lines that the plot is about.
    const topRate = 1.1 * (limit ? Math.max(limit * 1.3, Math.min(sent, limit * 2.5)) : Math.max(sent, 1));
    const frame: Frame = { host, pages: world.pages[name] ?? 1, endMs, topRate, compact: hosts.length > 1 };
    return { name, runs, frame };
  });
}

export function Timelines({ comparison }: { comparison: Comparison }) {
  const rows = useMemo(() => rowsOf(comparison), [comparison]);
  const [picked, select] = useState<Attempt | undefined>(undefined);
  // A new run starts on the first attempt that has something to tell.
  const { attempts } = comparison.forbear;
  const selected = CLIENTS.some(([client]) => picked && comparison[client].attempts.includes(picked))
    ? picked
    : (attempts.find(({ kind, effects }) => kind !== 'page' && effects.length > 0) ??
      attempts.find(({ kind }) => kind !== 'page') ??
      attempts[0]);

  return (
    <section class="card timelines" aria-label="Timelines">
      <Legend comparison={comparison} />
      {rows.map(({ name, runs, frame }) => (
        <div class="host-row" key={name}>
          <h2>
            {name} <small>{describeHost(frame.host, frame.pages)}</small>
          </h2>
          {CLIENTS.map(([client, title]) => (
            <Fragment key={client}>
              <div class={client}>
                <h3>{title}</h3>
                <Lane
                  label={`${title}: attempts on ${name}`}
                  run={runs[client]}
                  {...{ frame, selected }}
                  onSelect={select}
                />
                <Drops drops={runs[client].drops} />
              </div>
              {selected && runs[client].attempts.includes(selected) && (
                <Inspector client={title} run={runs[client]} selected={selected} onSelect={select} />
              )}
            </Fragment>
          ))}
        </div>
      ))}
      <p class="footnote">
        Select an attempt with a click, or with the arrow keys on a plot. The plain loop has{' '}
        {workersFor(comparison.world)} workers, {PLAIN.attempts} attempts, a backoff that doubles from{' '}
        {duration(PLAIN.firstWaitMs)} and a timeout of {duration(PLAIN.timeoutMs)}, and obeys Retry-After. Both meet the
        same faults.
      </p>
    </section>
  );
}
