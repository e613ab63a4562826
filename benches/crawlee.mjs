// Crawlee with the adapter beside Crawlee alone, on the gauntlet: node benches/crawlee.mjs [SEED]
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, needPackages, ROOT } from '../scripts/setup.mjs';
import { tempFolder } from '../tests/js/support/packed.mjs';

/** With more scenarios at once, Crawlee runs short of CPU and the rate limits bite less. */
const AT_ONCE = 6;
const seed = process.argv[2] ?? '1';
const source = join(ROOT, '..', 'shared', 'gauntlet');
const entry = join(ROOT, 'dist', 'esm', 'index.js');
if (!existsSync(source)) fail('The gauntlet must be in ../shared/gauntlet, beside the checkout.');
if (!existsSync(entry)) fail('Build forbear first: npm run build');
needPackages('tests/adapters');

// The gauntlet's clients import their libraries, so it runs from a copy that has them.
const cwd = tempFolder('gauntlet');
// File by file, because a copy of a read-only folder would be read-only too.
for (const folder of ['.', 'clients']) {
  mkdirSync(join(cwd, folder), { recursive: true });
  for (const name of readdirSync(join(source, folder)).filter((each) => /\.(mjs|json)$/.test(each))) {
    cpSync(join(source, folder, name), join(cwd, folder, name));
  }
}
symlinkSync(join(ROOT, 'tests', 'adapters', 'node_modules'), join(cwd, 'node_modules'));
cpSync(join(ROOT, 'benches', 'crawlee-client.mjs'), join(cwd, 'clients', 'crawlee-forbear.mjs'));
const node = (...args) => execFileSync(process.execPath, args, { cwd, encoding: 'utf8', env: { FORBEAR: entry } });

const names = JSON.parse(readFileSync(join(cwd, 'scenarios.json'))).scenarios.map(({ name }) => name);
const files = [];
for (let first = 0; first < names.length; first += AT_ONCE) {
  const only = names.slice(first, first + AT_ONCE).join(',');
  for (const client of ['crawlee', 'crawlee-forbear']) {
    const json = node('run.mjs', '--client', `clients/${client}.mjs`, '--only', only, '--seed', seed, '--json');
    const { lagMs, uncaught } = JSON.parse(json);
    console.error(`${client}, ${only}: event loop lag p99 ${lagMs.p99} ms`, ...uncaught);
    files.push(join(cwd, `${client}-${first}.json`));
    writeFileSync(files.at(-1), json);
  }
}
console.log(node('compare.mjs', ...files));
