// Compiles the crate to wasm and writes js/generated/: the glue, the module, and the module as text.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { needRust, WASM_TARGET } from './setup.mjs';

const OUT = 'js/generated';
const MODULE = `${OUT}/glue_bg.wasm`;

const run = (command, args, env) =>
  execFileSync(command, args, { stdio: ['ignore', 2, 2], env: { ...process.env, ...env } });

function sourceHash() {
  const sources = readdirSync('src', { recursive: true }).map((file) => join('src', file));
  const files = [...sources, 'Cargo.toml', 'Cargo.lock', 'xtask/src/main.rs', 'scripts/wasm.mjs'];
  const hash = createHash('sha256');
  for (const file of files.sort()) if (statSync(file).isFile()) hash.update(readFileSync(file));
  return hash.digest('hex');
}

/** wasm-bindgen's glue serves one instance, and does work as it loads. Inside a function it does neither. */
function wrapGlue() {
  const glue = readFileSync(`${OUT}/glue.js`, 'utf8');
  const names = [...glue.matchAll(/^export (?:class|function) (\w+)/gm)].map(([, name]) => name);
  const body = glue.replace(/^export \{.*$/m, '').replace(/^export /gm, '');
  const result = `initSync({ module: compiled });\nreturn { ${names.join(', ')} };`;
  writeFileSync(`${OUT}/glue.js`, `export function instantiate(compiled) {\n${body}\n${result}\n}\n`);
  const types = [
    `export type Glue = { ${names.map((name) => `${name}: typeof ${name}; `).join('')}};`,
    'export function instantiate(compiled: WebAssembly.Module): Glue;',
  ];
  appendFileSync(`${OUT}/glue.d.ts`, `${types.join('\n')}\n`);
}

/**
 * The module as ASCII, for js/engine/compile.ts. A common byte is one letter, and any other is one of two prefixes and a
 * letter. Base64 would hide the module's repeats from gzip, which costs a quarter more in a bundle.
 */
function embed(bytes) {
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte]++;
  const order = [...counts.keys()].sort((a, b) => counts[b] - counts[a] || a - b);
  const printable = Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i));
  const letters = printable.filter((letter) => !'\'"`\\<~}'.includes(letter));
  const words = ['', '}', '~'].flatMap((prefix) => letters.map((letter) => prefix + letter));
  const spelling = order.map((_, byte) => words[order.indexOf(byte)]);
  const text = Array.from(bytes, (byte) => spelling[byte]).join('');
  return [
    `export const LETTERS: string = '${letters.join('')}';`,
    `export const BYTES: number[] = [${order}];`,
    `export const TEXT: string = '${text}';\n`,
  ].join('\n');
}

/** Does nothing if js/generated/ is up to date. */
export function buildWasm() {
  const hash = sourceHash();
  const stamp = existsSync(`${OUT}/stamp`) ? readFileSync(`${OUT}/stamp`, 'utf8') : '';
  if (stamp === hash) return;

  needRust();
  console.error('Compiling the engine to wasm…');
  const cargoHome = process.env.CARGO_HOME ?? join(homedir(), '.cargo');
  // On a bare machine this makes the folders that are to be remapped.
  run('cargo', ['fetch', '--locked', '--quiet', '--target', WASM_TARGET]);
  const registries = existsSync(`${cargoHome}/registry/src`) ? readdirSync(`${cargoHome}/registry/src`) : [];
  // The page scan uses SIMD. The remapping keeps the builder's paths out of the module.
  const flags = [
    '-Ctarget-feature=+simd128',
    ...registries.map((name) => `--remap-path-prefix=${join(cargoHome, 'registry', 'src', name)}=`),
  ];
  const build = ['--locked', '--quiet', '--lib', '--crate-type', 'cdylib', '--features', 'wasm', '--profile', 'wasm'];
  run('cargo', ['rustc', ...build, '--target', WASM_TARGET], { CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f') });

  rmSync(OUT, { recursive: true, force: true });
  const compiled = resolve(process.env.CARGO_TARGET_DIR ?? 'target', WASM_TARGET, 'wasm', 'forbear.wasm');
  run('cargo', ['run', '--locked', '--quiet', '--package', 'xtask', '--', compiled, OUT]);
  wrapGlue();
  writeFileSync(`${OUT}/embedded.ts`, embed(readFileSync(MODULE)));
  writeFileSync(`${OUT}/stamp`, hash);
}
