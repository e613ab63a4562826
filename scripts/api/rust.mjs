// A crate's public items, methods and traits, read from rustdoc's pages: its JSON needs a nightly toolchain.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fail, run } from '../setup.mjs';

const ENTITIES = { lt: '<', gt: '>', amp: '&', quot: '"', '#39': "'", nbsp: ' ' };
/** Traits that cannot be named on stable Rust, and come and go with the toolchain. */
const UNSTABLE = /^impl\S* !?(StructuralPartialEq|TrivialClone|Freeze|UnsafeUnpin) /;

const plain = (html) =>
  html
    .replace(/<summary.*?<\/summary>/gs, '')
    .replace(/<div class="where">/g, ' ')
    .replace(/<\/div>/g, '\n')
    .replace(/<[^>]*>/g, '')
    .replace(/&(#?\w+);/g, (entity, name) => ENTITIES[name] ?? entity);

const oneLine = (text) =>
  text
    .trim()
    .replace(/\(\s+/g, '(')
    .replace(/,\s+\)/g, ')')
    .replace(/\s+/g, ' ')
    .replace(/,$/, '');

/** The signatures of one level (`h3` for an impl, `h4` for a method) in one of a page's sections. */
function signatures(page, section, level) {
  const [, html = ''] =
    page.match(new RegExp(`<h2 id="${section}"(.*?)(<h2 id="[\\w-]*implementations"|$)`, 's')) ?? [];
  const found = html.matchAll(new RegExp(`<${level} class="code-header">(.*?)</${level}>`, 'gs'));
  return [...found].map(([, signature]) => oneLine(plain(signature)));
}

function describe(path) {
  const page = readFileSync(path, 'utf8');
  const [, declaration] = page.match(/<pre class="rust item-decl">(.*?)<\/pre>/s) ?? [];
  if (!declaration) fail(`${path} has no declaration: rustdoc's pages have changed, and this script must follow.`);
  const traits = ['trait-implementations', 'synthetic-implementations']
    .flatMap((section) => signatures(page, section, 'h3'))
    .filter((line) => !UNSTABLE.test(line));
  const [, name] = path.match(/\.(\w+)\.html$/);
  const own = new RegExp(`^impl\\S* (.*) for ${name}(<[^ ]*>)?( where ${name}: Default)?$`);
  const derived = traits.flatMap((line) => line.match(own)?.[1] ?? []).sort();
  return [
    plain(declaration).replace(/\n+/g, '\n'),
    ...signatures(page, 'implementations', 'h4').sort(),
    ...traits.filter((line) => !own.test(line)).sort(),
    ...(derived.length > 0 ? [`impl ${derived.join(', ')}`] : []),
  ].join('\n');
}

export function rustReport(crate, ...flags) {
  const folder = join(process.env.CARGO_TARGET_DIR ?? 'target', 'doc', crate.replaceAll('-', '_'));
  rmSync(folder, { recursive: true, force: true });
  run('cargo', ['rustdoc', '--locked', '--quiet', '--lib', '--package', crate, ...flags, '--', '-D', 'warnings']);
  const pages = readdirSync(folder).filter((name) => /^\w+\.\w+\.html$/.test(name));
  return pages.sort().map((name) => describe(join(folder, name)));
}
