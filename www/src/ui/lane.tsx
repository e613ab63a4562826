import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Attempt, Run } from '../sim/world';
import { attemptsPlot, type Frame, ratePlot } from './plots';

interface LaneProps {
  label: string;
  /** The part of a run that concerns one host. */
  run: Run;
  frame: Frame;
  selected: Attempt | undefined;
  onSelect(attempt: Attempt): void;
}

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    // A hidden view has no width. Its plots are kept.
    const measure = (): void => setWidth((last) => ref.current?.clientWidth || last);
    const observer = new ResizeObserver(measure);
    if (ref.current) observer.observe(ref.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return { ref, width };
}

const KEY_STEPS: Record<string, number> = {
  ArrowRight: 1,
  ArrowUp: 1,
  ArrowLeft: -1,
  ArrowDown: -1,
  PageUp: 10,
  PageDown: -10,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};

/** One client's attempts on one host. To the keyboard and to screen readers it is a slider through them. */
export function Lane({ label, run, frame, selected, onSelect }: LaneProps) {
  const { attempts } = run;
  const { ref, width } = useWidth();
  const holder = useRef<HTMLDivElement>(null);
  const plots = useMemo(
    () => (width ? ([attemptsPlot(run, frame, width), ratePlot(run, frame, width)] as const) : undefined),
    [run, frame, width],
  );
  useLayoutEffect(() => holder.current?.replaceChildren(...(plots ?? [])), [plots]);

  const [x, y] = [plots?.[0].scale('x'), plots?.[0].scale('y')];
  const place = ({ end, page }: Attempt): { left: number; top: number } => ({
    left: x?.apply(end),
    top: y?.apply(page),
  });
  const index = selected ? attempts.indexOf(selected) : -1;

  function pick(event: MouseEvent): void {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const distance = (attempt: Attempt): number => {
      const { left, top } = place(attempt);
      return Math.hypot(box.left + left - event.clientX, box.top + top - event.clientY);
    };
    if (attempts.length > 0) onSelect(attempts.reduce((best, next) => (distance(next) < distance(best) ? next : best)));
  }

  function step(event: KeyboardEvent): void {
    const by = KEY_STEPS[event.key];
    const next = by && attempts[Math.max(0, Math.min(attempts.length - 1, index + by))];
    if (!next) return;
    event.preventDefault();
    onSelect(next);
  }

  return (
    <div
      class="lane"
      ref={ref}
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={1}
      aria-valuemax={attempts.length}
      aria-valuenow={Math.max(1, index + 1)}
      aria-valuetext={index < 0 ? 'none selected' : `request ${index + 1} of ${attempts.length}`}
      onClick={pick}
      onKeyDown={step}
    >
      <div ref={holder} aria-hidden="true" />
      {selected && index >= 0 && plots && (
        <span class="cursor" style={`left:${place(selected).left}px;top:${place(selected).top}px`} />
      )}
    </div>
  );
}
