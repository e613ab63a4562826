// Starts the shop, kills the scraper part of the way through, and runs it again.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { PRODUCTS, startShop } from './shop.mjs';

const SHOP_PASSWORD = 'open sesame';
const shop = await startShop(SHOP_PASSWORD);
const folder = process.argv[2] ?? mkdtempSync(join(tmpdir(), 'forbear-login-'));

async function scrape(killAfter) {
  const script = fileURLToPath(new URL('scrape.mjs', import.meta.url));
  const options = { env: { ...process.env, SHOP_PASSWORD }, stdio: ['ignore', 'pipe', 'inherit'] };
  const child = spawn(process.execPath, [script, shop.url, folder], options);
  let products = 0;
  createInterface(child.stdout).on('line', (line) => {
    console.log(line);
    if (++products === killAfter) child.kill('SIGKILL');
  });
  const [, signal] = await once(child, 'close');
  if (signal) console.log(`Killed after ${products} products. Resuming.`);
}

await scrape(60);
await scrape();
shop.close();

const results = readFileSync(join(folder, 'results.jsonl'), 'utf8').trim().split('\n');
const products = results.filter((line) => JSON.parse(line).data.sku).length;
console.log(`${products} of ${PRODUCTS} products, with ${shop.signIns()} sign-ins. The run is in ${folder}`);
process.exitCode = products === PRODUCTS ? 0 : 1;
