import { useState } from 'preact/hooks';
import {
  HOST_NUMBERS,
  type HostForm,
  type HostNumber,
  type HostProblems,
  hostForm,
  MOST_HOSTS,
  OUTAGES,
  REFUSALS,
  USUAL,
} from '../model/hosts';
import type { Problems } from '../model/setup';
import { SelectField, TextField } from './controls';
import type { SetupProps } from './simulation';

interface HostProps {
  host: HostForm;
  problems: HostProblems;
  onChange(change: Partial<HostForm>): void;
}

const PLACEHOLDERS: Partial<Record<HostNumber, string>> = {
  limit: 'none',
  burst: 'auto',
  laterLimit: 'same',
  quota: 'none',
  quotaPer: `${USUAL.quotaPer} min`,
  banFor: 'no ban',
  strikes: `${USUAL.strikes}`,
};

function HostFields({ host, problems, onChange }: HostProps) {
  const number = (key: HostNumber) => (
    <TextField
      label={HOST_NUMBERS[key].label}
      unit={HOST_NUMBERS[key].unit}
      placeholder={PLACEHOLDERS[key] ?? '0'}
      value={host[key]}
      problem={problems[key]}
      onChange={(value) => onChange({ [key]: value })}
    />
  );
  return (
    <>
      <div class="pairs">
        <TextField
          class="wide"
          label="Name"
          words
          value={host.name}
          problem={problems.name}
          onChange={(name) => onChange({ name })}
        />
        {number('pages')}
        {number('latency')}
      </div>
      <fieldset>
        <legend>Limit</legend>
        <div class="pairs">
          {number('limit')}
          {number('burst')}
          {number('laterLimit')}
          {number('changeAt')}
          {number('quota')}
          {number('quotaPer')}
          {number('banFor')}
          {number('strikes')}
          <SelectField
            label="Refuses with"
            value={host.refusal}
            choices={REFUSALS}
            onChange={(refusal) => onChange({ refusal })}
          />
        </div>
      </fieldset>
      <fieldset>
        <legend>Outage</legend>
        <div class="pairs">
          {number('outageFor')}
          {number('outageAt')}
          <SelectField
            label="Fails with"
            value={host.outage}
            choices={OUTAGES}
            onChange={(outage) => onChange({ outage })}
          />
        </div>
      </fieldset>
      <fieldset>
        <legend>Random faults</legend>
        <div class="pairs">
          {number('errors')}
          {number('stalls')}
          {number('cuts')}
        </div>
      </fieldset>
    </>
  );
}

function unusedName(hosts: HostForm[]): string {
  for (let number = hosts.length + 1; ; number++) {
    const name = `host${number}.example`;
    if (hosts.every((host) => host.name !== name)) return name;
  }
}

export function HostsPanel({ setup, problems, onChange }: SetupProps & { problems: Problems }) {
  const { hosts } = setup;
  const [opened, open] = useState(0);
  const setHosts = (hosts: HostForm[]): void => onChange({ ...setup, hosts });
  const add = (): void => {
    setHosts([...hosts, hostForm(unusedName(hosts))]);
    open(hosts.length);
  };
  // The second click of a double one lands on the next host's button, which has moved up.
  const remove = (index: number, { detail }: MouseEvent): void => {
    if (detail <= 1) onChange({ ...setup, hosts: hosts.toSpliced(index, 1) }, 'step');
  };
  return (
    <>
      {hosts.map((host, index) => {
        const found = problems.hosts[index] ?? {};
        return (
          <details
            key={index}
            class="host"
            open={index === Math.min(opened, hosts.length - 1) || Object.keys(found).length > 0}
            onInput={() => open(index)}
          >
            <summary>{host.name || 'Unnamed host'}</summary>
            <HostFields
              host={host}
              problems={found}
              onChange={(change) => setHosts(hosts.with(index, { ...host, ...change }))}
            />
            {hosts.length > 1 && (
              <button type="button" class="button" onClick={(event) => remove(index, event)}>
                Remove this host
              </button>
            )}
          </details>
        );
      })}
      <div class="pairs">
        <TextField
          label="Seed"
          value={setup.seed}
          problem={problems.seed}
          onChange={(seed) => onChange({ ...setup, seed })}
        />
        <button type="button" class="button beside" disabled={hosts.length >= MOST_HOSTS} onClick={add}>
          Add a host
        </button>
      </div>
    </>
  );
}
