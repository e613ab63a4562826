// `npm test` runs everything. `npm test -- lint`, `npm test -- rust` and `npm test -- PATH…` run a part.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { REQWEST_PACKAGES } from './reqwest.mjs';
import { fail, needPackages, ROOT, setUp } from './setup.mjs';

const NOT_OURS = ['node_modules', 'target', 'dist'];
const TARGET = process.env.CARGO_TARGET_DIR ?? 'target';
const failures = [];

/** The files under a folder whose names match, as paths from the root. */
function find(folder, pattern) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return pattern.test(entry.name) ? [path] : [];
    return NOT_OURS.includes(entry.name) || entry.name.startsWith('.') ? [] : find(path, pattern);
  });
}

/** Runs one check. A failure is noted, and the other checks still run. */
function check(name, command, args) {
  console.log(`\n== ${name} (at ${Math.round(process.uptime())} s)`);
  const shell = process.platform === 'win32' && command === 'npx';
  if (spawnSync(command, args, { cwd: ROOT, stdio: ['ignore', 1, 2], shell }).status !== 0) failures.push(name);
}

function needComponent(tool, component) {
  if (spawnSync('cargo', [tool, '--version']).status === 0) return;
  if (spawnSync('rustup', ['component', 'add', component], { stdio: ['ignore', 2, 2] }).status !== 0) {
    fail(`The checks need ${component}. Install it with: rustup component add ${component}`);
  }
}

function lint() {
  needComponent('fmt', 'rustfmt');
  needComponent('clippy', 'clippy');
  const clippy = (name, ...args) => check(name, 'cargo', ['clippy', '--quiet', ...args, '--', '-D', 'warnings']);
  for (const manifest of find('.', /^Cargo\.toml$/)) {
    check(`rustfmt (${manifest})`, 'cargo', ['fmt', '--check', '--manifest-path', manifest]);
  }
  clippy('clippy', '--locked', '--workspace', '--all-targets', '--features', 'forbear-reqwest/middleware');
  clippy('clippy (reqwest, default features)', '--locked', '--package', 'forbear-reqwest');
  clippy('clippy (wasm)', '--locked', '--features', 'wasm', '--target', 'wasm32-unknown-unknown');
  clippy('clippy (wasm, default features)', '--locked', '--target', 'wasm32-unknown-unknown');
  check('layers', process.execPath, ['scripts/layers.mjs']);
  // The fuzz targets build only under cargo-fuzz.
  for (const manifest of find('benches', /^Cargo\.toml$/)) {
    clippy(`clippy (${manifest})`, '--manifest-path', manifest, '--target-dir', TARGET, '--all-targets');
  }
  check('biome', 'npx', ['biome', 'check', '--error-on-warnings', '.']);
  for (const project of find('.', /^tsconfig\.json$/).filter((path) => !path.startsWith('tests'))) {
    check(`tsc (${project})`, 'npx', ['tsc', '--noEmit', '--project', project]);
  }
  check('API reports', process.execPath, ['scripts/api/index.mjs', '--check']);
}

function testFiles(argument) {
  const path = relative(ROOT, resolve(process.env.INIT_CWD ?? '.', argument));
  if (!existsSync(join(ROOT, path))) fail(`${argument} is not "lint", "rust", a test file or a folder of tests.`);
  const files = statSync(join(ROOT, path)).isDirectory() ? find(path, /\.test\.mjs$/) : [path];
  if (files.length === 0) fail(`${argument} holds no *.test.mjs file.`);
  return files;
}

/** A sub-package is needed by the tests inside it, and by those in a folder of its name, as www/ is by tests/www/. */
function isNeeded(folder, files) {
  return files.some((file) => join('/', file).includes(join('/', folder, '/')));
}

const parts = process.argv.length > 2 ? process.argv.slice(2) : ['lint', 'rust', join(ROOT, 'tests')];
const files = parts.filter((part) => part !== 'lint' && part !== 'rust').flatMap(testFiles);

if (files.length > 0 || parts.includes('lint')) setUp();
for (const folder of find('.', /^package-lock\.json$/).map(dirname)) {
  const isTypeChecked = parts.includes('lint') && existsSync(join(ROOT, folder, 'tsconfig.json'));
  if (folder !== '.' && (isTypeChecked || isNeeded(folder, files))) needPackages(folder);
}

if (parts.includes('lint')) lint();
if (parts.includes('rust')) {
  check('cargo test', 'cargo', ['test', '--locked', '--quiet']);
  check('cargo test (reqwest)', 'cargo', ['test', '--locked', '--quiet', ...REQWEST_PACKAGES]);
}
if (files.length > 0) {
  // Most of these tests wait on sockets and timers, so more files run at once than there are cores.
  const concurrency = `--test-concurrency=${Math.min(availableParallelism() + 1, 8)}`;
  check('node:test', process.execPath, ['--test', '--test-reporter=spec', concurrency, ...files]);
}

if (failures.length > 0) fail(`\nFailed: ${failures.join(', ')}`);
console.log('\nAll checks passed.');
