import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { skip } from '../support/examples.mjs';
import { ROOT } from '../support/needs.mjs';
import { projectWithPackage } from '../support/packed.mjs';
import { assertFirstExampleRuns } from './rig.mjs';

const project = projectWithPackage();
const { exports, version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const entries = Object.keys(exports).flatMap((path) => (/^\.(\/\w+)?$/.test(path) ? path.replace('.', 'forbear') : []));

const output = (command, ...args) => execFileSync(command, args, { cwd: project, encoding: 'utf8' });

test("the tarball runs the README's first example", { skip }, (t) => assertFirstExampleRuns(t, project));

test('each entry gives the same names to import and to require', () => {
  const script = `for (const entry of ${JSON.stringify(entries)}) import(entry).then((imported) => {
    require('node:assert').deepStrictEqual(Object.keys(require(entry)).sort(), Object.keys(imported).sort());
    console.log(entry);
  });`;
  assert.deepEqual(output(process.execPath, '--eval', script).trim().split('\n').sort(), [...entries].sort());
});

test('the command is installed', () => {
  assert.ok(output(join(project, 'node_modules/.bin/forbear'), '--version').includes(version));
});

test("the README's links work in node_modules", () => {
  const home = join(project, 'node_modules/forbear');
  const links = [...readFileSync(join(home, 'README.md'), 'utf8').matchAll(/\]\((?!https?:)([^)#]+)/g)];
  assert.ok(links.length > 0);
  for (const [, path] of links) assert.ok(existsSync(join(home, path)), path);
});

const TYPED = `
  import { attemptsOf, createFetch, Engine, type Policy } from 'forbear';
  import { nodeTransport } from 'forbear/node';
  import { virtualClock } from 'forbear/testing';
  ${entries.map((entry, i) => `export * as entry${i} from '${entry}';`).join('')}

  const policy: Policy = { preset: 'crawler', retry: { attempts: 3 } };
  const dropIn: typeof fetch = createFetch({ ...policy, transport: nodeTransport(), clock: virtualClock() });
  dropIn('https://example.com/').then((response): number | undefined => attemptsOf(response)[0]?.status);
  createFetch({ transport: fetch })('https://example.com/', { forbear: { idempotent: true } });

  const engine = new Engine(policy);
  const step = engine.admit({ url: 'https://example.com/' }, 0);
  if (step.action === 'send') engine.report(step.permit, { status: 200, headers: new Headers() }, 0);
  // @ts-expect-error: only a send has a permit
  step.permit;
  // @ts-expect-error: a misspelt option
  createFetch({ retry: { atempts: 3 } });
`;

for (const [name, flags] of Object.entries({
  "Node's resolution, without the DOM's types": '--module node16 --lib es2023',
  "a bundler's resolution": '--module preserve --moduleResolution bundler --lib es2023,dom,dom.iterable',
})) {
  test(`the types resolve from ESM and CommonJS, under ${name}`, () => {
    const files = ['typed.mts', 'typed.cts'];
    for (const file of files) writeFileSync(join(project, file), TYPED);
    const types = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')];
    const args = ['--noEmit', '--strict', ...flags.split(' '), ...types, ...files];
    const { status, stdout } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), args, { cwd: project, encoding: 'utf8' });
    assert.equal(status, 0, stdout);
  });
}
