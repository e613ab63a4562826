import { type ParseError, printParseErrorCode } from 'jsonc-parser';
import { InputError } from './errors.js';

/** The number of the line on which `before` ends. */
export function lineAt(before: string): number {
  return before.split('\n').length;
}

/** Says where JSON went wrong, and how: "policy.json:3: comma expected, at "breaker"". */
export function syntaxError(name: string, text: string, { error, offset, length }: ParseError): InputError {
  const what = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const found = text.slice(offset, offset + Math.min(length, 40));
  const hint = /^['“”‘’\p{L}]/u.test(found) ? ' (names and text go in straight double quotes)' : '';
  const line = lineAt(text.slice(0, offset).replace(/\n$/, found ? '\n' : ''));
  return new InputError(`${name}:${line}: not valid JSON: ${what}${found ? ` at ${found}` : ''}${hint}`);
}
