// forbear beside its peers on the gauntlet, over three seeds: node benches/gauntlet.mjs [CLIENT…]. Needs Node 22.19+.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reqwestPrograms } from '../scripts/reqwest.mjs';
import { run as command } from '../scripts/setup.mjs';
import { copyGauntlet } from './gauntlet-copy.mjs';

/** These run crates/reqwest/examples/client.rs, and only if they are named. */
const RUST_KINDS = { 'rust-crawl': 'crawl', 'rust-middleware': 'middleware', 'reqwest-retry': 'reqwest-retry' };

const clients = process.argv.length > 2 ? process.argv.slice(2) : ['forbear', 'forbear-fetch', 'stack', 'crawlee'];
const { cwd, run, compare } = copyGauntlet();
for (const client of clients.filter((each) => each in RUST_KINDS)) {
  const [glue, program, kind] = [
    new URL('rust-client.mjs', import.meta.url),
    reqwestPrograms('--release').client,
    RUST_KINDS[client],
  ].map((each) => JSON.stringify(each));
  const code = `import { clientFor } from ${glue}; import { optionsFor } from './forbear-options.mjs';
    export default clientFor(${program}, ${kind}, optionsFor);`;
  writeFileSync(join(cwd, 'clients', `${client}.mjs`), code);
}
if (clients.some((client) => !client.startsWith('forbear') && !(client in RUST_KINDS)))
  command('npm', ['ci', '--ignore-scripts'], { cwd });
for (const seed of ['1', '2', '3']) for (const client of clients) run(client, '--seed', seed);
console.log(compare());
