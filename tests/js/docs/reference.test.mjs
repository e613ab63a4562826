import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../support/needs.mjs';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const pages = readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));

/** The variants of a Rust enum, as the snake_case codes that they serialise to. */
function codesOf(file, name) {
  const [body] = read(file).match(new RegExp(`pub enum ${name} \\{.*?\\n\\}`, 's'));
  return body.match(/(?<=^ {4})[A-Z]\w+/gm).map((variant) => variant.replace(/\B[A-Z]/g, '_$&').toLowerCase());
}

test('every action, reason and event is in the docs and in the types', () => {
  const [docs, types] = [read('docs/decisions.md'), read('js/types.ts')];
  const codes = [
    ...['Action', 'Reason'].flatMap((name) => codesOf('src/model/decision.rs', name)),
    ...codesOf('src/model/event.rs', 'Event'),
  ];
  const absent = codes.filter((code) => !docs.includes(`\`${code}\``) || !types.includes(`'${code}'`));
  assert.deepEqual(absent, []);
});

test('the README links to every page', () => {
  const unlisted = pages.filter((page) => !read('README.md').includes(`(${page})`));
  assert.deepEqual(unlisted, []);
});

test('every relative link leads to a file', () => {
  const broken = ['README.md', 'ARCHITECTURE.md', 'CONTRIBUTING.md', ...pages].flatMap((page) => {
    const links =
      read(page)
        .replace(/```.*?```/gs, '')
        .match(/(?<=\]\()(?!\w+:)[^)#]+/g) ?? [];
    return links.filter((link) => !existsSync(join(ROOT, dirname(page), link))).map((link) => `${page}: ${link}`);
  });
  assert.deepEqual(broken, []);
});
