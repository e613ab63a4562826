// Holds each folder of src/ to importing only from those before it in the flow.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { fail, ROOT } from './setup.mjs';

const FLOW = ['platform', 'model', 'policy', 'observe', 'robots', 'host', 'engine', 'fleet', 'queue', 'format', 'wasm'];

/** The first name of each path that begins at the crate's root, in a file that is `depth` modules below it. */
function importsOf(source, depth) {
  const code = source.replace(/\/\/.*/g, '').replace(/^(#\[cfg\(test\)\]\nmod tests \{[\s\S]*)/m, '');
  const roots = new RegExp(`\\b(?:crate::|(?:super::){${depth}})(\\w+|\\{[^;]*\\})`, 'g');
  return [...code.matchAll(roots)].flatMap(([, tree]) => {
    let flat = tree.replace(/^\{|\}$/g, '');
    while (flat.includes('{')) flat = flat.replace(/\{[^{}]*\}/g, '');
    return flat.split(',').flatMap((path) => path.match(/\w+/) ?? []);
  });
}

const src = process.argv[2] ?? join(ROOT, 'src');
const problems = readdirSync(src, { recursive: true })
  .filter((file) => file.endsWith('.rs') && file !== 'lib.rs')
  .flatMap((file) => {
    const parts = file.split(sep);
    const allowed = FLOW.slice(0, FLOW.indexOf(parts[0]) + 1);
    if (allowed.length === 0) return [`src/${file} is in none of ${FLOW.join(', ')}`];
    const depth = parts.length - Number(parts.at(-1) === 'mod.rs');
    const wrong = importsOf(readFileSync(join(src, file), 'utf8'), depth).filter((name) => !allowed.includes(name));
    return wrong.map((name) => `src/${file} imports crate::${name}, and may import only from ${allowed.join(', ')}`);
  });
if (problems.length > 0) fail(problems.join('\n'));
