// Whether a crawl's cost per URL stays flat as it grows: 100,000 and 1,000,000 URLs over a tenth as many hosts, on an
// in-memory transport where one first try in a hundred gets a 503. Each size runs in a process of its own.
//
//   node benches/crawl-scale.mjs [--folder] [SMALL LARGE]        --folder also writes every page with folderStore
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { OPEN } from '../dist/esm/driver/transport.js';
import { crawl } from '../dist/esm/index.js';
import { folderStore } from '../dist/esm/node/index.js';

const LIMITS = { growth: 1.3, megabytes: 500 };

function memoryTransport() {
  const encoder = new TextEncoder();
  const filler = '<p>A kettle, in stock, that ships within two days.</p>'.repeat(36);
  const headers = new Headers({ 'content-type': 'text/html' });
  const open = async (url, init) => {
    const status = url.endsWith('00') && init.forbear.attempt === 1 ? 503 : 200;
    const chunks = [encoder.encode(`<html><title>${url}</title><h1>${url}</h1>${filler}</html>`)];
    return { status, statusText: '', headers, read: async () => chunks.pop() };
  };
  return Object.assign(() => {}, { capabilities: {}, [OPEN]: open });
}

/** Every host comes round again and again, so that all of them are in play for the whole run. */
function* urls(count) {
  for (let index = 0; index < count; index++) yield `https://host-${index % (count / 10)}.example/item/${index}`;
}

async function measure(count, withFolder) {
  const dir = withFolder ? mkdtempSync(join(tmpdir(), 'forbear-bench-')) : undefined;
  let [pages, requests] = [0, 0];
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  const { done } = await crawl(urls(count), {
    transport: memoryTransport(),
    store: dir && folderStore(dir),
    onEvent: ({ type }) => type === 'attempt' && requests++,
    onPage: () => pages++,
  });
  const [wallMs, { user, system }] = [performance.now() - startedAt, process.cpuUsage(cpuBefore)];
  const megabytes = (process.resourceUsage().maxRSS * 1024) / 1e6;
  if (dir) rmSync(dir, { recursive: true });
  if (done !== count || pages !== count) throw new Error(`${done} done and ${pages} delivered, of ${count}`);
  return { count, requests, wallUs: (wallMs * 1000) / count, cpuUs: (user + system) / count, megabytes };
}

const { values, positionals } = parseArgs({
  options: { folder: { type: 'boolean' }, one: { type: 'string' } },
  allowPositionals: true,
});
if (values.one) {
  console.log(JSON.stringify(await measure(Number(values.one), values.folder)));
} else {
  console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}\n`);
  const row = (...cells) => console.log(cells.map((cell) => (cell.toFixed?.(0) ?? cell).padStart(14)).join(''));
  row('URLs', 'requests', 'µs per URL', 'CPU µs', 'peak MB');
  const [small, large] = (positionals.length === 2 ? positionals : ['100000', '1000000']).map((count) => {
    const args = [fileURLToPath(import.meta.url), '--one', count, ...(values.folder ? ['--folder'] : [])];
    const result = JSON.parse(execFileSync(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] }));
    row(...Object.values(result));
    return result;
  });
  const [wall, cpu] = [large.wallUs / small.wallUs, large.cpuUs / small.cpuUs];
  console.log(`\nTime per URL grew ${wall.toFixed(2)}×, and CPU time ${cpu.toFixed(2)}× (limit ${LIMITS.growth}×).`);
  console.log(`Peak memory was ${large.megabytes.toFixed(0)} MB (limit ${LIMITS.megabytes} MB).`);
  process.exitCode = wall <= LIMITS.growth && large.megabytes < LIMITS.megabytes ? 0 : 1;
}
