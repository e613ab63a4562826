// The values of flags. Each parser passes `undefined` through, for a flag that was not given.
import { InputError } from './errors.js';

type Parser = (flag: string, text: string | undefined) => number | undefined;

function parser(wanted: string, read: (text: string) => number | undefined): Parser {
  return (flag, text) => {
    if (text === undefined) return undefined;
    const value = read(text.trim().toLowerCase());
    if (value === undefined || !Number.isFinite(value))
      throw new InputError(`--${flag} must be ${wanted}, not "${text}"`);
    return value;
  };
}

function withUnit(text: string, units: Record<string, number>): number | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?|\.\d+) ?([a-z/]*)$/.exec(text) ?? [];
  return amount && Object.hasOwn(units, unit) ? Number(amount) * (units[unit] as number) : undefined;
}

const whole = (value: number | undefined): number | undefined => value && Math.ceil(value);

export const parseCount = parser(
  'a whole number from 1',
  (text) => (/^\d{1,9}$/.test(text) && Number(text)) || undefined,
);

/** A bare number is refused: it would be seconds to some and milliseconds to others. */
export const parseTime = parser('a time with its unit, such as 500ms, 30s or 5m', (text) =>
  text === '0' ? 0 : whole(withUnit(text, { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 })),
);

export const parseRate = parser(
  'requests a second, such as 2 or 0.5, or a rate such as 30/m',
  (text) => withUnit(text, { '': 1, '/s': 1, '/m': 1 / 60, '/min': 1 / 60, '/h': 1 / 3600 }) || undefined,
);

const BYTES = { '': 1, b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };

export const parseSize = parser('a size, such as 500KB or 2GB', (text) => whole(withUnit(text, BYTES)) || undefined);

/** Names are kept as written. An empty value stands for "send none". The error never shows a value: it may be a secret. */
export function parseHeaders(lines: string[] = []): Record<string, string> {
  const headers = new Headers();
  const spellings = new Map<string, string>();
  for (const [index, line] of lines.entries()) {
    const [, name = '', value = ''] = /^([^:]*):(.*)$/s.exec(line) ?? [];
    try {
      headers.append(name.trim(), value);
      spellings.set(name.trim().toLowerCase(), name.trim());
    } catch {
      throw new InputError(
        `--header number ${index + 1} must look like "Name: value", on one line and in Latin letters`,
      );
    }
  }
  return Object.fromEntries([...headers].map(([name, value]) => [spellings.get(name), value]));
}
