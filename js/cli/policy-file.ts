// A policy file is JSON, with comments and trailing commas allowed, in any encoding that a list may have.
import { createReadStream } from 'node:fs';
import { getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { cannotRead, InputError } from './errors.js';
import { lineAt, syntaxError } from './json-text.js';
import { lineBatches } from './lines.js';

const MAX_POLICY_CHARACTERS = 16 * 1024 * 1024;

async function readText(path: string): Promise<string> {
  let text = '';
  try {
    for await (const lines of lineBatches(createReadStream(path), path)) {
      for (const line of lines) {
        if (line.tooLong || text.length > MAX_POLICY_CHARACTERS)
          throw new InputError(`${path} is too large for a policy`);
        // `#` starts a comment as in a list. Indentation pasted from a web page has no-break spaces.
        text += `${line.text.replace(/^\s*(?:#|```).*/, '').replace(/^\s+|\s+$/g, '')}\n`;
      }
    }
  } catch (error) {
    throw error instanceof InputError ? error : cannotRead(path, error);
  }
  return text;
}

/** Every key in the file, as a dotted path, with where it stands. */
function* keysOf(node: Node, prefix = ''): Generator<{ path: string; offset: number }> {
  if (node.type !== 'object') return;
  for (const { children: [key, value] = [], offset } of node.children ?? []) {
    const path = `${prefix}${key?.value}`;
    yield { path, offset };
    if (value) yield* keysOf(value, `${path}.`);
  }
}

/** Reads a policy. `check` throws if it is wrong, and its complaint is given the line of the key that it names. */
export async function readPolicyFile(path: string, check: (policy: object) => void): Promise<object> {
  const text = await readText(path);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw syntaxError(path, text, errors[0]);
  if (root?.type !== 'object')
    throw new InputError(`${path} must hold one object, such as { "retry": { "attempts": 3 } }`);

  const offsets = new Map<string, number>();
  const at = (offset: number): string => `${path}:${lineAt(text.slice(0, offset))}`;
  for (const key of keysOf(root)) {
    if (offsets.has(key.path)) throw new InputError(`${at(key.offset)}: "${key.path}" is given twice`);
    offsets.set(key.path, key.offset);
  }

  const policy: object = structuredClone(getNodeValue(root));
  try {
    check(policy);
  } catch (error) {
    const { message } = error as Error;
    const words = message.replace(/\[["']?(.*?)["']?\]/g, '.$1');
    const named = [...offsets].filter(([key]) => words.includes(key));
    // The key at fault is named before any that is only suggested, and is longer than its parents.
    named.sort(([a], [b]) => words.indexOf(a) - words.indexOf(b) || b.length - a.length);
    throw new InputError(`${named[0] ? at(named[0][1]) : path}: ${message}`, { cause: error });
  }
  return policy;
}
