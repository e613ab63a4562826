// `npm run bench [-- NAME…]`: forbear beside each peer, as the table in docs/performance.md.
import { fail, needPackages, setUp } from '../../scripts/setup.mjs';

const lazily = (file, name) => async () => (await import(file))[name]();
const BENCHMARKS = {
  decisions: lazily('./decisions.mjs', 'decisions'),
  hosts: lazily('./decisions.mjs', 'hosts'),
  pages: lazily('./pages.mjs', 'pages'),
  'rust-pages': lazily('./pages.mjs', 'rustPages'),
  start: lazily('./loading.mjs', 'start'),
  bundle: lazily('./loading.mjs', 'bundle'),
  blocks: lazily('./blocks.mjs', 'blocks'),
  native: lazily('./native.mjs', 'native'),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !(name in BENCHMARKS));
if (unknown) fail(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}`);
if (Number.parseInt(process.versions.node, 10) < 22) fail('ky, got and cockatiel need Node 22 or later.');
setUp();
needPackages('benches');
console.log('| Work | forbear | Beside | Ratio | Target |\n|---|---|---|---|---|');
for (const name of names) await BENCHMARKS[name]();
