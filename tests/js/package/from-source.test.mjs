// Both of these compile the crate, so they share a file and run one after the other.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { codeBlocks, skip } from '../support/examples.mjs';
import { missing, ROOT } from '../support/needs.mjs';
import { projectWithPackage, tempFolder } from '../support/packed.mjs';
import { assertFirstExampleRuns, CARGO_TARGET_DIR } from './rig.mjs';

// The compiler inherits this, and so does not starve the tests that run beside it.
setPriority(constants.priority.PRIORITY_LOW);

const env = { ...process.env, CARGO_TARGET_DIR };
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
const noGit = !existsSync(join(ROOT, '.git')) && missing('this copy of the project is not a git checkout');

/** A new repository with the checkout's files as they are now, committed or not. */
function repository() {
  const folder = tempFolder('repository');
  const files = run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(folder, file));
  }
  run(folder, 'git', 'init');
  run(folder, 'git', 'add', '--all');
  run(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--message=test');
  return folder;
}

test("a git URL installs, and runs the README's first example", { skip: skip || noGit }, async (t) => {
  const project = projectWithPackage(`git+${pathToFileURL(repository())}`, { CARGO_TARGET_DIR });
  await assertFirstExampleRuns(t, project);
  assert.ok(existsSync(join(project, 'node_modules/forbear/dist/cjs/index.d.ts')));
});

test("a Rust program outside the checkout runs the docs' loop on the packaged crate", () => {
  const folder = tempFolder('rust');
  run(ROOT, 'cargo', 'package', '--offline', '--no-verify', '--allow-dirty', '--target-dir', folder);
  const crate = readdirSync(join(folder, 'package')).find((name) => name.endsWith('.crate'));
  run(folder, 'tar', '-xzf', join('package', crate));

  const program = join(folder, 'scraper');
  const dependency = `forbear = { path = "../${crate.replace('.crate', '')}" }`;
  const manifest = ['[package]', 'name = "scraper"', 'edition = "2024"', '[dependencies]', dependency];
  mkdirSync(join(program, 'src'), { recursive: true });
  // With the checkout's versions and profile, the dependencies are already compiled.
  writeFileSync(join(program, 'Cargo.toml'), [...manifest, '[profile.dev]', 'debug = "line-tables-only"'].join('\n'));
  cpSync(join(ROOT, 'Cargo.lock'), join(program, 'Cargo.lock'));
  writeFileSync(join(program, 'src/main.rs'), codeBlocks('docs/engine.md', 'rust')[0].code);
  assert.equal(run(program, 'cargo', 'run', '--quiet'), 'server_error\nok\n');
});
