// The command line's commands, flags and exit codes, without their help texts.
import { EXIT } from '../../dist/esm/cli/errors.js';
import { COMMANDS } from '../../dist/esm/cli/run.js';

const words = (...list) => list.filter(Boolean).join(' ');

const flagLine = ([name, { short, value, optional, multiple }]) =>
  `    ${words(`--${name}`, short && `-${short}`, optional ? `[${value}]` : value, multiple && '(repeatable)')}`;

export const commandReport = () => [
  ...Object.entries(COMMANDS).map(([name, { argument, flags }]) =>
    [words('forbear', name, argument), ...Object.entries(flags).map(flagLine).sort()].join('\n'),
  ),
  Object.entries(EXIT)
    .map(([meaning, code]) => `exit ${code}: ${meaning}`)
    .join('\n'),
];
