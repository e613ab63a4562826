import { useMemo } from 'preact/hooks';
import { CONTROL_GROUPS, type Control, PRESETS, presetValues } from '../model/policy';
import { type Problems, situationOf } from '../model/setup';
import { numberOf } from '../model/typed';
import { Segmented, TextField } from './controls';
import type { SetupProps } from './simulation';

interface ControlProps {
  control: Control;
  value: string | boolean;
  changed: boolean;
  problem: string | undefined;
  onChange(value: string | boolean): void;
}

function PolicyControl({ control, value, changed, problem, onChange }: ControlProps) {
  const { label, unit, blank } = control;
  const mark = changed ? 'changed' : '';
  if (!control.stops) {
    return (
      <label class={`switch ${mark}`}>
        <span>{label}</span>
        <input type="checkbox" checked={value === true} onChange={(event) => onChange(event.currentTarget.checked)} />
      </label>
    );
  }
  const stops = [...control.stops.map(String), ...(blank ? [''] : [])];
  const reached = value === '' ? -1 : control.stops.findIndex((stop) => stop >= numberOf(String(value)));
  const position = reached < 0 ? stops.length - 1 : reached;
  return (
    <TextField class={`dial ${mark}`} {...{ label, unit, problem, onChange }} value={String(value)} placeholder={blank}>
      <input
        type="range"
        max={stops.length - 1}
        value={position}
        style={{ '--filled': `${(100 * position) / (stops.length - 1)}%` }}
        aria-label={`${label}, slider`}
        aria-valuetext={value === '' ? blank : `${value} ${unit ?? ''}`}
        onInput={(event) => onChange(stops[event.currentTarget.valueAsNumber] ?? '')}
      />
    </TextField>
  );
}

export function PolicyPanel({ setup, problems, onChange }: SetupProps & { problems: Problems }) {
  const { preset, changes } = setup;
  const tip = situationOf(setup)?.tip;
  const usual = useMemo(() => presetValues(preset), [preset]);
  const change = (field: string, value: string | boolean): void => {
    const next = { ...changes, [field]: value };
    if (value === usual[field]) delete next[field];
    onChange({ ...setup, changes: next });
  };
  return (
    <>
      {tip && (
        <p class="tip">
          <b>Try this.</b> {tip}
        </p>
      )}
      <fieldset>
        <legend>Preset</legend>
        <Segmented
          label="Preset"
          value={preset}
          choices={PRESETS}
          onChange={(preset) => onChange({ ...setup, preset, changes: {} }, 'step')}
        />
      </fieldset>
      {CONTROL_GROUPS.map(({ title, controls }) => (
        <fieldset key={title}>
          <legend>{title}</legend>
          {controls.map((control) => (
            <PolicyControl
              key={control.field}
              control={control}
              value={changes[control.field] ?? usual[control.field] ?? ''}
              changed={control.field in changes}
              problem={problems.policy[control.field]}
              onChange={(value) => change(control.field, value)}
            />
          ))}
        </fieldset>
      ))}
      <button
        type="button"
        class="button"
        disabled={Object.keys(changes).length === 0}
        onClick={() => onChange({ ...setup, changes: {} }, 'step')}
      >
        Reset to the preset
      </button>
    </>
  );
}
