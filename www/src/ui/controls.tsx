// The small parts that every panel uses.
import type { ComponentChildren } from 'preact';
import { useEffect, useId, useState } from 'preact/hooks';

export function Icon({ path }: { path: string }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={path} />
    </svg>
  );
}

export function Problem({ id, text }: { id: string; text: string | undefined }) {
  if (!text) return null;
  return (
    <p class="problem" id={`${id}-problem`} role="alert">
      <Icon path="M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 8v5M12 16.4v.1" />
      {text}
    </p>
  );
}

/** Ties an input to the `Problem` of the same `id`. */
export const invalidIf = (id: string, problem: string | undefined) =>
  problem ? { 'aria-invalid': true, 'aria-describedby': `${id}-problem` } : {};

interface TextFieldProps {
  label: string;
  value: string;
  onChange(value: string): void;
  problem?: string | undefined;
  unit?: string | undefined;
  placeholder?: string | undefined;
  words?: boolean;
  class?: string;
  children?: ComponentChildren;
}

export function TextField({ label, value, onChange, problem, unit, placeholder, words, ...rest }: TextFieldProps) {
  const id = useId();
  return (
    <div class={`field ${rest.class ?? ''}`}>
      <label for={id}>{label}</label>
      {rest.children}
      <span class="box">
        <input
          id={id}
          value={value}
          placeholder={placeholder}
          inputMode={words ? 'url' : 'decimal'}
          autocomplete="off"
          spellcheck={false}
          onInput={(event) => onChange(event.currentTarget.value)}
          {...invalidIf(id, problem)}
        />
        {unit && (value || !placeholder || placeholder === '0') && <span class="unit">{unit}</span>}
      </span>
      <Problem id={id} text={problem} />
    </div>
  );
}

interface ChoiceProps<Key extends string> {
  label: string;
  value: Key;
  choices: Record<Key, string | { label: string }>;
  onChange(value: NoInfer<Key>): void;
}

const labelled = <Key extends string>(choices: ChoiceProps<Key>['choices']) =>
  (Object.keys(choices) as Key[]).map((key): [Key, string] => {
    const choice: string | { label: string } = choices[key];
    return [key, typeof choice === 'string' ? choice : choice.label];
  });

export function SelectField<Key extends string>({ label, value, choices, onChange }: ChoiceProps<Key>) {
  const id = useId();
  return (
    <div class="field wide">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value as Key)}>
        {labelled(choices).map(([key, text]) => (
          <option key={key} value={key}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

/** A row of radio buttons that looks like one switch. */
export function Segmented<Key extends string>({ label, value, choices, onChange }: ChoiceProps<Key>) {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {labelled(choices).map(([key, text]) => (
        <label key={key}>
          <input type="radio" name={name} checked={key === value} onChange={() => onChange(key)} />
          {text}
        </label>
      ))}
    </div>
  );
}

interface CopyProps {
  label: string;
  text(): string;
  icon?: string;
  disabled?: boolean;
}

export function CopyButton({ label, text, icon = 'M9 9h11v11H9zM5 15H4V4h11v1', disabled }: CopyProps) {
  const [said, say] = useState('');
  useEffect(() => {
    const timer = setTimeout(say, 2000, '');
    return () => clearTimeout(timer);
  }, [said]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text());
      say('Copied');
    } catch {
      say('Could not copy');
    }
  };
  return (
    <button type="button" class="button primary" onClick={copy} disabled={disabled} aria-live="polite">
      <Icon path={said === 'Copied' ? 'M5 13l4 4L19 7' : icon} />
      {said || label}
    </button>
  );
}
