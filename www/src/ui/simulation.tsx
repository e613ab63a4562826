import { useMemo, useRef, useState } from 'preact/hooks';
import { problemsOf, type Setup, situationOf, worldOf } from '../model/setup';
import { SITUATIONS } from '../model/situations';
import { Icon, Segmented } from './controls';
import { Dock } from './dock';
import { HostsPanel } from './hosts-panel';
import { PolicyPanel } from './policy-panel';
import { Scoreboard } from './scoreboard';
import { Snippets } from './snippets';
import { Timelines } from './timelines';
import { useSimulation } from './use-simulation';
import { useUndo } from './use-undo';

export interface SetupProps {
  setup: Setup;
  /** A `step` replaces what was there, where other changes only adjust it. */
  onChange(setup: Setup, kind?: 'step'): void;
}

function SituationPicker({ setup, onChange }: SetupProps) {
  const chosen = situationOf(setup);
  return (
    <div class="situations" role="radiogroup" aria-label="Situation">
      {SITUATIONS.map((situation) => (
        <label key={situation.id}>
          <input
            type="radio"
            name="situation"
            checked={situation === chosen}
            onChange={() => onChange({ ...setup, hosts: situation.hosts }, 'step')}
          />
          <Icon path={situation.icon} />
          <b>{situation.title}</b>
          <small>{situation.blurb}</small>
        </label>
      ))}
    </div>
  );
}

export function Simulation({ setup, onChange: change }: SetupProps) {
  const { onChange, undo } = useUndo({ setup, onChange: change });
  const [panel, setPanel] = useState<'policy' | 'hosts'>('policy');
  const settings = useRef<HTMLElement>(null);
  const problems = useMemo(() => problemsOf(setup), [setup]);
  const { comparison, failure, current } = useSimulation(problems.any ? undefined : worldOf(setup));
  const faulty = Object.keys(problems.policy).length > 0 ? 'Policy' : 'Hosts';
  const Panel = panel === 'policy' ? PolicyPanel : HostsPanel;
  const toSettings = (): void => {
    settings.current?.focus({ preventScroll: true });
    settings.current?.scrollIntoView();
  };

  return (
    <>
      <div class="intro">
        <h1>See what your retries really do</h1>
        <p>
          The real engine crawls simulated hosts in virtual time, beside a plain retry loop. Nothing leaves this page.
        </p>
      </div>
      <SituationPicker setup={setup} onChange={onChange} />
      <div class="workspace">
        <aside class="card settings" aria-label="Settings" ref={settings} tabIndex={-1}>
          <Segmented
            label="Settings"
            value={panel}
            choices={{ policy: 'Policy', hosts: 'Hosts' }}
            onChange={setPanel}
          />
          <Panel setup={setup} problems={problems} onChange={onChange} />
        </aside>
        <div class="results" aria-busy={!current && !problems.any && !failure} data-current={current}>
          {failure && (
            <p class="notice" role="alert">
              The simulation stopped: {failure}
            </p>
          )}
          {comparison ? (
            <>
              <Scoreboard comparison={comparison} />
              <button type="button" class="button to-settings" onClick={toSettings}>
                Change the policy or the hosts <Icon path="M12 5v14M6 13l6 6 6-6" />
              </button>
              <Timelines comparison={comparison} />
              <Snippets comparison={comparison} title={situationOf(setup)?.title ?? 'My hosts'} current={current} />
            </>
          ) : (
            !problems.any && !failure && <p class="card placeholder">Crawling…</p>
          )}
        </div>
      </div>
      <Dock {...{ comparison, current, undo }} faulty={problems.any ? faulty : undefined} />
    </>
  );
}
