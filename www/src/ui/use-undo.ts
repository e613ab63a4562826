import { useState } from 'preact/hooks';
import type { HostForm } from '../model/hosts';
import { situationOf } from '../model/setup';
import type { SetupProps } from './simulation';

export interface Undo {
  text: string;
  run(): void;
}

/** Keeps the hosts that a step has taken away, while the visitor looks at situations, until they edit a host again. */
export function useUndo({ setup, onChange }: SetupProps): Pick<SetupProps, 'onChange'> & { undo: Undo | undefined } {
  const [kept, keep] = useState<{ hosts: HostForm[]; text: string } | undefined>(undefined);
  const isGone = kept && JSON.stringify(kept.hosts) !== JSON.stringify(setup.hosts);
  return {
    undo: isGone ? { text: kept.text, run: () => onChange({ ...setup, hosts: kept.hosts }, 'step') } : undefined,
    onChange(next, kind) {
      const { hosts } = setup;
      if (next.hosts !== hosts) {
        if (kind !== 'step') keep(undefined);
        else if (hosts.includes(next.hosts[0] as HostForm)) keep({ hosts, text: 'The host was removed.' });
        else if (!situationOf(setup)) keep({ hosts, text: 'Your hosts were replaced.' });
      }
      onChange(next, kind);
    },
  };
}
