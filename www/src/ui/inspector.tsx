import type { Attempt, Run } from '../sim/world';
import { Icon } from './controls';
import { KindMark } from './legend';
import { actionWords, dropWords, duration, outcomeWords, reasonWords } from './words';

interface InspectorProps {
  client: string;
  /** The lane that `selected` is in. */
  run: Run;
  selected: Attempt;
  onSelect(attempt: Attempt): void;
}

export function Inspector({ client, run: { attempts, drops }, selected, onSelect }: InspectorProps) {
  const { host, page, attempt, start, end, kind, outcome, action, waitMs, reason, evidence, effects } = selected;
  const index = attempts.indexOf(selected);
  const later = attempts.slice(index + 1);
  const retry = kind === 'page' ? undefined : later.find((next) => next.page === page);
  const drop = retry ? undefined : drops.find((each) => each.page === page);
  const eventful = ({ kind, effects }: Attempt): boolean => kind !== 'page' || effects.length > 0;
  const go = (to: Attempt | undefined) => ({ 'aria-disabled': !to, onClick: () => to && onSelect(to) });
  return (
    <section class="inspector" aria-label="Selected attempt">
      <header>
        <p>
          <b>{client}</b> · {host}/page/{page} · {selected.isSecondPass && 'second pass, '}attempt {attempt} · at{' '}
          {duration(end)}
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
            {effects.join(' ')}{' '}
            {retry &&
              `Its ${retry.isSecondPass && !selected.isSecondPass ? 'second pass' : 'turn'} came at ${duration(retry.start)}.`}
            {drop && `The page was dropped. ${dropWords(drop.reason)}`}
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
