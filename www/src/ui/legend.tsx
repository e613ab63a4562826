import type { AttemptKind, Comparison } from '../sim/world';
import { KINDS, SPANS } from './plots';

const SHAPES: Record<AttemptKind, string> = {
  page: 'M6 2.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7',
  refused: 'M2.5 2.5l7 7M9.5 2.5l-7 7',
  error: 'M6 2.5l4 7H2z',
  block: 'M2.5 2.5h7v7h-7z',
};

export function KindMark({ kind }: { kind: AttemptKind }) {
  return (
    <svg class="mark" viewBox="0 0 12 12" aria-hidden="true" style={{ color: `var(--${kind})` }}>
      <path d={SHAPES[kind]} />
    </svg>
  );
}

function Swatch({ label, ...paint }: { label: string; fill?: string; stroke?: string; 'stroke-dasharray'?: string }) {
  return (
    <li>
      <svg width="18" height="12" aria-hidden="true">
        {paint.fill ? (
          <rect width="18" height="12" rx="2" {...paint} />
        ) : (
          <path d="M0 6h18" stroke-width="2" {...paint} />
        )}
      </svg>
      {label}
    </li>
  );
}

/** The key to what the plots show, and the patterns with which they fill their spans. */
export function Legend({ comparison: { world, forbear, plain } }: { comparison: Comparison }) {
  const drawn = new Set<string>([...forbear.attempts, ...plain.attempts, ...forbear.spans].map(({ kind }) => kind));
  const limited = Object.values(world.hosts).some(({ limit, limits, changes }) => limit ?? limits ?? changes);
  return (
    <>
      <svg class="patterns" aria-hidden="true">
        <pattern id="paused" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <rect width="6" height="6" fill="var(--block)" opacity="0.08" />
          <rect width="1.5" height="6" fill="var(--block)" opacity="0.3" />
        </pattern>
        <pattern id="breaker" width="5" height="5" patternUnits="userSpaceOnUse">
          <rect width="5" height="5" fill="var(--error)" opacity="0.08" />
          <circle cx="2.5" cy="2.5" r="0.9" fill="var(--error)" opacity="0.45" />
        </pattern>
        <pattern id="second" width="5" height="5" patternUnits="userSpaceOnUse">
          <rect width="5" height="5" fill="var(--learned)" opacity="0.16" />
        </pattern>
      </svg>
      <ul class="legend" aria-label="Key">
        {Object.entries(KINDS)
          .filter(([kind]) => drawn.has(kind))
          .map(([kind, { label }]) => (
            <li key={kind}>
              <KindMark kind={kind as AttemptKind} />
              {label}
            </li>
          ))}
        <Swatch label="Waiting" stroke="var(--line-strong)" stroke-dasharray="2 2" />
        {Object.entries(SPANS).map(
          ([kind, label]) => drawn.has(kind) && <Swatch key={kind} label={label} fill={`url(#${kind})`} />,
        )}
        <Swatch label="Rate sent" fill="var(--sent)" />
        {forbear.rates.some(({ perSecond }) => perSecond) && <Swatch label="Learned rate" stroke="var(--learned)" />}
        {limited && <Swatch label="True limit" stroke="var(--text)" stroke-dasharray="5 3" />}
      </ul>
    </>
  );
}
