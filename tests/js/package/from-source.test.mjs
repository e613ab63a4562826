// All of these compile the crate, so they share a file and run one after the other.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { constants, setPriority } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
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

test("a crate outside the checkout takes both crates from a git URL, and runs the README's examples", {
  skip: noGit,
}, async (t) => {
  const refused = new Set();
  const server = createServer(({ url }, response) => {
    if (!refused.has(url)) response.writeHead(429, { 'retry-after': '1' });
    refused.add(url);
    response.end('page');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;

  // reqwest's default TLS takes minutes to compile. The nginx tests have HTTPS.
  const dependencies = codeBlocks('README.md', 'toml')[0]
    .code.replaceAll('file:///path/to/forbear', pathToFileURL(repository()))
    .replace(/^reqwest = (.*)$/m, 'reqwest = { version = $1, default-features = false }');
  const folder = tempFolder('rust');
  const manifest = ['[package]', 'name = "readme"', 'edition = "2024"', dependencies];
  writeFileSync(join(folder, 'Cargo.toml'), [...manifest, '[profile.dev]', 'debug = "line-tables-only"'].join('\n'));
  cpSync(join(ROOT, 'Cargo.lock'), join(folder, 'Cargo.lock'));
  mkdirSync(join(folder, 'src/bin'), { recursive: true });
  const names = ['readme-crawl', 'readme-middleware'];
  for (const [index, { code }] of codeBlocks('README.md', 'rust').entries()) {
    const local = code.replaceAll('https://example.com/', `${origin}/${index}`);
    writeFileSync(join(folder, 'src/bin', `${names[index]}.rs`), local);
  }
  run(folder, 'cargo', 'build', '--quiet');
  const outputs = names.map((name) => promisify(execFile)(join(CARGO_TARGET_DIR, 'debug', name), { env: {} }));
  assert.deepEqual(
    (await Promise.all(outputs)).map(({ stdout }) => stdout),
    [`${origin}/0 4\n`, '200 OK page\n'],
  );
});
