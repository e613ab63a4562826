// Every flag, declared once for both the parser and the help text.
import { parseArgs } from 'node:util';
import { wasm } from '../engine/wasm.js';
import { InputError } from './errors.js';

interface Flag {
  short?: string;
  /** The value's name in the help text. A flag without one is a switch. */
  value?: string;
  /** The value may be left out, and is then empty. */
  optional?: true;
  multiple?: true;
  help: string;
}

export type Flags = Record<string, Flag>;

export type Values<F extends Flags> = {
  [Name in keyof F]?: F[Name] extends { multiple: true }
    ? string[]
    : F[Name] extends { value: string }
      ? string
      : boolean;
};

export interface Command<F extends Flags = Flags> {
  /** The name of its one argument, if it takes one. */
  argument?: string;
  summary: string;
  flags: F;
  /** Resolves to the exit code. */
  run(argument: string, values: Values<F>): Promise<number>;
}

/** A question to add to an error, if `word` is near one of `known`. */
export function didYouMean(word: string, known: string[], prefix = ''): string {
  const close = known.filter((name) => wasm().edits(word, name) <= (word.length > 4 ? 2 : 1));
  const isPart = (part: string, whole: string): boolean => part.length > 3 && whole.includes(part);
  const near = close.length > 0 ? close : known.filter((name) => isPart(word, name) || isPart(name, word));
  return near.length > 0 ? ` Did you mean ${near.map((name) => prefix + name).join(' or ')}?` : '';
}

/** Joins an empty value to each flag that goes without one: nothing follows it, or a flag, or the command's argument. */
function withEmptyValues({ argument, flags }: Command, args: string[]): string[] {
  const named = (word = ''): Flag | undefined =>
    Object.entries(flags).find(([name, { short }]) => word === `--${name}` || (short && word === `-${short}`))?.[1];
  const isFlag = (word: string | undefined): boolean => word === undefined || /^-./.test(word);
  const hasArgument = !argument || args.some((word, at) => !isFlag(word) && !named(args[at - 1])?.value);
  const last = hasArgument ? -1 : args.findLastIndex((word, at) => named(word)?.optional && !isFlag(args[at + 1]));
  return args.map((word, at) => (named(word)?.optional && (at === last || isFlag(args[at + 1])) ? `${word}=` : word));
}

export function parseCommand(name: string, command: Command, words: string[]) {
  const { argument, flags } = command;
  const args = withEmptyValues(command, words);
  const options = Object.fromEntries(
    Object.entries(flags).map(([flag, { short, value, multiple = false }]) => [
      flag,
      { type: value ? ('string' as const) : ('boolean' as const), multiple, ...(short && { short }) },
    ]),
  );
  const { values, positionals, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const see = `See forbear ${name} --help.`;
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const flag = Object.hasOwn(flags, token.name) ? flags[token.name] : undefined;
    if (!flag) {
      throw new InputError(
        `${name} has no flag ${token.rawName}.${didYouMean(token.name, Object.keys(flags), '--')} ${see}`,
      );
    }
    if (flag.value && (token.value === undefined || (!token.inlineValue && token.value.startsWith('--')))) {
      throw new InputError(`${token.rawName} needs a value: ${token.rawName} ${flag.value}`);
    }
    if (!flag.value && token.value !== undefined) throw new InputError(`${token.rawName} takes no value`);
  }
  if (argument && !positionals[0]) throw new InputError(`${name} needs ${argument}. ${see}`);
  const extra = positionals[argument ? 1 : 0];
  if (extra !== undefined)
    throw new InputError(`${name} takes ${argument ? 'one' : 'no'} argument, so "${extra}" is one too many. ${see}`);
  return { argument: positionals[0] ?? '', values: values as Values<Flags> };
}

export function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}

export function commandHelp(name: string, { argument, summary, flags }: Command): string {
  const rows = Object.entries(flags).map(([flag, { short, value, optional, help }]): [string, string] => [
    `${short ? `-${short},` : '   '} --${flag}${value ? (optional ? ` [${value}]` : ` ${value}`) : ''}`,
    help,
  ]);
  return `Usage: forbear ${name}${argument ? ` ${argument}` : ''} [flags]\n\n${summary}\n\n${columns(rows)}\n`;
}
