// A typo in a test's set-up must not make the test pass for the wrong reason.
import { FAULTS, type FaultName } from './answers.js';

export type Check = (value: unknown, field: string) => void;

/** Throws a `TypeError` whose `field` says where the mistake is. */
export function refuse(field: string, problem: string): never {
  throw Object.assign(new TypeError(`${field} ${problem}`), { field });
}

export const rule =
  (expected: string, holds: (value: unknown) => boolean): Check =>
  (value, field) => {
    if (!holds(value)) refuse(field, `must be ${expected}`);
  };

export const atLeast = (least: number): Check =>
  rule(`a number, at least ${least}`, (value) => typeof value === 'number' && value >= least);

export const oneOf = (...choices: unknown[]): Check =>
  rule(`one of: ${choices.join(', ')}`, (value) => choices.includes(value));

export const anything: Check = () => {};
export const positive = rule('a number above 0', (value) => typeof value === 'number' && value > 0);
export const share = rule('a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1);
export const anObject = rule('an object', (value) => typeof value === 'object' && !!value && !Array.isArray(value));

export const statusOrFault = rule(`a status from 200 to 599, or one of: ${FAULTS.join(', ')}`, (value) =>
  typeof value === 'number'
    ? Number.isInteger(value) && value >= 200 && value <= 599
    : FAULTS.includes(value as FaultName),
);

export const listOf =
  (check: Check): Check =>
  (value, field) => {
    if (!Array.isArray(value)) refuse(field, 'must be an array');
    for (const [index, item] of value.entries()) check(item, `${field}[${index}]`);
  };

/** An object with no keys but those of `checks`, and all of `required`. */
export const shape =
  (checks: Record<string, Check>, required: string[] = []): Check =>
  (value, field) => {
    anObject(value, field);
    const given = value as Record<string, unknown>;
    for (const key of new Set([...Object.keys(given), ...required])) {
      const check = Object.hasOwn(checks, key) ? checks[key] : undefined;
      if (!check) refuse(`${field}.${key}`, `is not an option; the options are: ${Object.keys(checks).join(', ')}`);
      if (given[key] !== undefined || required.includes(key)) check(given[key], `${field}.${key}`);
    }
  };
