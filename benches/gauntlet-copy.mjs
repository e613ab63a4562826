// The gauntlet's peers import their libraries, so it runs from a temporary copy beside which those can be put.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, ROOT } from '../scripts/setup.mjs';
import { tempFolder } from '../tests/js/support/packed.mjs';

export function copyGauntlet() {
  const source = join(ROOT, '..', 'shared', 'gauntlet');
  const entry = join(ROOT, 'dist', 'esm', 'index.js');
  if (!existsSync(source)) fail('The gauntlet must be in ../shared/gauntlet, beside the checkout.');
  if (!existsSync(entry)) fail('Build forbear first: npm run build');

  const cwd = tempFolder('gauntlet');
  // File by file, because a copy of a read-only folder would be read-only too.
  for (const folder of ['.', 'clients']) {
    mkdirSync(join(cwd, folder), { recursive: true });
    for (const name of readdirSync(join(source, folder)).filter((each) => /\.(mjs|json)$/.test(each))) {
      cpSync(join(source, folder, name), join(cwd, folder, name));
    }
  }

  const node = (...args) => execFileSync(process.execPath, args, { cwd, encoding: 'utf8', env: { FORBEAR: entry } });
  const results = [];
  return {
    cwd,
    /** Runs one client with these arguments of the gauntlet's, and keeps its scores. */
    run(client, ...args) {
      const json = node('run.mjs', '--client', `clients/${client}.mjs`, ...args, '--json');
      const { lagMs, uncaught } = JSON.parse(json);
      console.error(`${client} ${args.join(' ')}: event loop lag p99 ${lagMs.p99} ms`, ...uncaught);
      results.push(join(cwd, `result-${results.length}.json`));
      writeFileSync(results.at(-1), json);
    },
    /** The tables for the runs so far. */
    compare: () => node('compare.mjs', ...results),
  };
}
