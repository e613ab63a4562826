// What a fresh clone needs before anything else runs. It imports nothing that has to be installed first.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const WASM_TARGET = 'wasm32-unknown-unknown';

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a command with its output on stderr, and stops if it fails. */
export function run(command, args, options = {}) {
  const shell = process.platform === 'win32' && command.startsWith('np');
  const { status } = spawnSync(command, args, { cwd: ROOT, stdio: ['ignore', 2, 2], shell, ...options });
  if (status !== 0) fail(`Failed: ${command} ${args.join(' ')}`);
}

export function needRust() {
  const libraries = spawnSync('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET], { encoding: 'utf8' });
  if (libraries.status !== 0)
    fail('Building forbear needs Rust 1.88 or later, and rustc was not found. See https://rustup.rs');
  if (existsSync(libraries.stdout.trim())) return;
  if (spawnSync('rustup', ['target', 'add', WASM_TARGET], { stdio: ['ignore', 2, 2] }).status !== 0) {
    fail(`Building forbear needs Rust's wasm target. Install it with: rustup target add ${WASM_TARGET}`);
  }
}

/** Installs a folder's packages, unless they are newer than its lock file. */
export function needPackages(folder = '.') {
  const cwd = join(ROOT, folder);
  const installed = join(cwd, 'node_modules', '.package-lock.json');
  if (existsSync(installed) && statSync(installed).mtimeMs >= statSync(join(cwd, 'package-lock.json')).mtimeMs) return;
  console.error(`Installing the packages of ${folder === '.' ? 'forbear' : folder}…`);
  run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'], { cwd });
}

/** Installs the packages and builds dist/. */
export function setUp() {
  needPackages();
  run(process.execPath, ['scripts/build.mjs']);
}
