// forbear beside its peers on the gauntlet, over three seeds: node benches/gauntlet.mjs [CLIENT…]. Needs Node 22.19+.
import { run as command } from '../scripts/setup.mjs';
import { copyGauntlet } from './gauntlet-copy.mjs';

const clients = process.argv.length > 2 ? process.argv.slice(2) : ['forbear', 'forbear-fetch', 'stack', 'crawlee'];
const { cwd, run, compare } = copyGauntlet();
if (clients.some((client) => !client.startsWith('forbear'))) command('npm', ['ci', '--ignore-scripts'], { cwd });
for (const seed of ['1', '2', '3']) for (const client of clients) run(client, '--seed', seed);
console.log(compare());
