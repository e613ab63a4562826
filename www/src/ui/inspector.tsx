import type { Attempt } from '../sim/world';
import { Icon } from './controls';
import { KindMark } from './legend';
import { actionWords, duration, outcomeWords, reasonWords } from './words';

interface InspectorProps {
  client: string;
  /** The lane that `selected` is in. */
  attempts: Attempt[];
  selected: Attempt;
  onSelect(attempt: Attempt): void;
}

export function Inspector({ client, attempts, selected, onSelect }: InspectorProps) {
  const { host, page, attempt, start, end, kind, outcome, action, waitMs, reason, evidence, effects } = selected;
  const index = attempts.indexOf(selected);
  const later = attempts.slice(index + 1);
  const retry = kind === 'page' ? undefined : later.find((next) => next.page === page);
  const eventful = ({ kind, effects }: Attempt): boolean => kind !== 'page' || effects.length > 0;
  const go = (to: Attempt | undefined) => ({ 'aria-disabled': !to, onClick: () => to && onSelect(to) });
  return (
    <section class="inspector" aria-label="Selected attempt">
      <header>
        <p>
          <b>{client}</b> · {host}/page/{page} · attempt {attempt} · at {duration(end)}
        </p>
        <button type="button" class="button square" aria-label="Previous attempt" {...go(attempts[index - 1])}>
          <Icon path="M14 6l-6 6 6 6" />
        </button>
        <button type="button" class="button square" aria-label="Next attempt" {...go(attempts[index + 1])}>
          <Icon path="M10 6l6 6-6 6" />
        </button>
        <button type="button" class="button" {...go(later.find(eventful))}>
          Next event
        </button>
      </header>
      <dl aria-live="polite">
        <div>
          <dt>Outcome</dt>
          <dd>
            <b>
              <KindMark kind={kind} /> {outcomeWords(outcome)}
            </b>
            {kind === 'block' ? 'A block page, after' : 'After'} {duration(end - start)}
          </dd>
        </div>
        <div>
          <dt>Decision</dt>
          <dd>
            <b>{actionWords(action, waitMs)}</b>
            {effects.join(' ')} {retry && `Its turn came at ${duration(retry.start)}.`}
          </dd>
        </div>
        <div>
          <dt>Reason</dt>
          <dd>
            {reason !== 'held' && !reason.startsWith('plain_') && <code>{reason}</code>}
            {evidence ? `Evidence: ${evidence}` : reasonWords(reason)}
          </dd>
        </div>
      </dl>
    </section>
  );
}
