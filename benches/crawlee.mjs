// Crawlee with the adapter beside Crawlee alone, on the gauntlet: node benches/crawlee.mjs [SEED]
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { needPackages, ROOT } from '../scripts/setup.mjs';
import { copyGauntlet } from './gauntlet-copy.mjs';

/** With more scenarios at once, Crawlee runs short of CPU and the rate limits bite less. */
const AT_ONCE = 6;
const seed = process.argv[2] ?? '1';
const { cwd, run, compare } = copyGauntlet();
needPackages('tests/adapters');
symlinkSync(join(ROOT, 'tests', 'adapters', 'node_modules'), join(cwd, 'node_modules'));
cpSync(join(ROOT, 'benches', 'crawlee-client.mjs'), join(cwd, 'clients', 'crawlee-forbear.mjs'));

const names = JSON.parse(readFileSync(join(cwd, 'scenarios.json'))).scenarios.map(({ name }) => name);
for (let first = 0; first < names.length; first += AT_ONCE) {
  const only = names.slice(first, first + AT_ONCE).join(',');
  for (const client of ['crawlee', 'crawlee-forbear']) run(client, '--only', only, '--seed', seed);
}
console.log(compare());
