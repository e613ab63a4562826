// What must be seen after a change, wherever the page is scrolled to.
import { useEffect, useState } from 'preact/hooks';
import type { Comparison, Run } from '../sim/world';
import type { Undo } from './use-undo';
import { count, duration } from './words';

interface DockProps {
  comparison: Comparison | undefined;
  current: boolean;
  /** The panel that has a bad value. */
  faulty: string | undefined;
  undo: Undo | undefined;
}

const scoreboard = (): Element | null => document.querySelector('.scoreboard');

const line = ({ totals }: Run): string =>
  `${count(totals.pages)} pages · ${count(totals.junk)} junk · ${count(totals.requests)} sent · ${duration(totals.ms)}`;

function Tally({ comparison, current }: { comparison: Comparison; current: boolean }) {
  const [isNeeded, setNeeded] = useState(false);
  useEffect(() => {
    const mostly = 0.9;
    const heed = (entries: IntersectionObserverEntry[]): void =>
      setNeeded((entries.at(-1)?.intersectionRatio ?? 1) < mostly);
    const observer = new IntersectionObserver(heed, { threshold: mostly });
    observer.observe(scoreboard() as Element);
    return () => observer.disconnect();
  }, []);
  return (
    <output class="tally" data-needed={isNeeded} data-current={current}>
      <b>forbear</b> <span>{line(comparison.forbear)}</span>
      <b>plain</b> <span>{line(comparison.plain)}</span>
    </output>
  );
}

export function Dock({ comparison, current, faulty, undo }: DockProps) {
  return (
    <div class="dock">
      {undo && (
        <p class="undo" role="status">
          {undo.text}
          <button type="button" class="button" onClick={undo.run}>
            Undo
          </button>
        </p>
      )}
      {faulty ? (
        <p class="notice">Fix the marked value under {faulty} to run again.</p>
      ) : (
        comparison && <Tally {...{ comparison, current }} />
      )}
    </div>
  );
}
