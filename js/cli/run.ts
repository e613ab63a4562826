import { readFileSync } from 'node:fs';
import { FolderError } from '../node/store/error.js';
import { fetchCommand } from './commands/fetch.js';
import { practice } from './commands/practice.js';
import { report } from './commands/report.js';
import { retry } from './commands/retry.js';
import { EXIT, InputError } from './errors.js';
import { type Command, columns, commandHelp, didYouMean, parseCommand } from './flags.js';
import { hidePasswords, printable } from './format.js';

export const COMMANDS: Record<string, Command> = { fetch: fetchCommand, retry, report, practice };

function overview(): string {
  const rows = Object.entries(COMMANDS).map(([name, { argument = '', summary }]): [string, string] => [
    `${name} ${argument}`,
    summary.split('\n')[0] ?? '',
  ]);
  return `Usage: forbear COMMAND [flags]

${columns(rows)}

forbear COMMAND --help lists a command's flags.
Exit codes: 0 all done, 1 some failed, 2 could not run, 3 out of time, 130 interrupted.
`;
}

function version(): string {
  return JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8')).version;
}

function print(text: string): number {
  process.stdout.write(text);
  return EXIT.done;
}

const asksForHelp = (word: string): boolean => word === '--help' || word === '-h';

async function dispatch([name, ...args]: string[]): Promise<number> {
  if (name === undefined) {
    process.stderr.write(overview());
    return EXIT.couldNotRun;
  }
  if (name === 'help' && args[0]) return dispatch([args[0], '--help']);
  if (name === 'help' || asksForHelp(name)) return print(overview());
  if (name === '--version' || name === '-V') return print(`${version()}\n`);
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) {
    const hint = didYouMean(name, Object.keys(COMMANDS)) || ` The commands are ${Object.keys(COMMANDS).join(', ')}.`;
    throw new InputError(`there is no command "${name}".${hint}`);
  }
  if (args.some(asksForHelp)) return print(commandHelp(name, command));
  const { argument, values } = parseCommand(name, command, args);
  return command.run(argument, values);
}

/** Prints what went wrong, if anything did, and resolves to the exit code. */
export async function exitCodeOf(work: Promise<number>): Promise<number> {
  // A closed pipe or a full disk behind our own output is no reason to crash, or to stop a run.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  try {
    return await work;
  } catch (error) {
    const expected = error instanceof InputError || error instanceof FolderError;
    const text = expected ? error.message : String((error as Error)?.stack ?? error);
    process.stderr.write(`forbear: ${hidePasswords(text).split('\n').map(printable).join('\n')}\n`);
    return EXIT.couldNotRun;
  }
}

export const main = (args: string[]): Promise<number> => exitCodeOf(dispatch(args));
