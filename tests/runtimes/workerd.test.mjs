import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { recipe } from './support/docs.mjs';
import { consumerProject } from './support/project.mjs';
import { reply, startSite } from './support/site.mjs';
import { startWorker } from './support/workerd.mjs';

const project = consumerProject();

async function start(t, file, options) {
  const worker = await startWorker(join(project, file), options);
  t.after(worker.close);
  return worker;
}

for (const date of ['2024-01-01', undefined]) {
  test(`the recipe shares a host's slots and pauses between requests (${date ?? 'latest'})`, async (t) => {
    const slow = (response) => setTimeout(() => reply(200, 'page')(response), 100);
    const site = await startSite({ '/': [reply(429, '', { 'retry-after': '1' }), slow] });
    t.after(site.close);
    writeFileSync(join(project, 'recipe.mjs'), recipe('runtimes.md', 'Cloudflare Workers', site.origin));
    const worker = await start(t, 'recipe.mjs', { date });

    const texts = await Promise.all([1, 2, 3].map(async () => (await fetch(worker.origin)).text()));
    assert.deepEqual(texts, ['page', 'page', 'page'], worker.log());
    const [refused, ...rest] = site.requests;
    assert.deepEqual(
      rest.map(({ at }) => at - refused.at >= 1000),
      [true, true, true],
    );
  });
}

test('every entry that has a build for workerd loads, with no compatibility flag', async (t) => {
  const { exports } = JSON.parse(readFileSync(join(project, 'node_modules/forbear/package.json'), 'utf8'));
  const entries = Object.keys(exports).filter((entry) => exports[entry].workerd);
  const imports = entries.map((entry, index) => `import * as m${index} from 'forbear${entry.slice(1)}';`);
  const counts = entries.map((_, index) => `Object.keys(m${index}).length > 0`);
  writeFileSync(
    join(project, 'all.mjs'),
    `${imports.join('')} export default { fetch: () => Response.json([${counts}]) };`,
  );
  const worker = await start(t, 'all.mjs', { date: '2024-01-01' });
  assert.deepEqual(await (await fetch(worker.origin)).json(), [true, true, true, true]);
});

test('forbear/testing runs', async (t) => {
  const worker = await start(t, 'worker.mjs');
  assert.equal((await fetch(`${worker.origin}/virtual`)).status, 201, worker.log());
});

test('a bundle made without the workerd condition is told so', async (t) => {
  const source = `import { createFetch } from 'forbear';
    export default { fetch: () => Promise.resolve().then(createFetch).catch((error) => new Response(error.message)) };`;
  writeFileSync(join(project, 'lazy.mjs'), source);
  const worker = await start(t, 'lazy.mjs', { conditions: [] });
  assert.match(await (await fetch(worker.origin)).text(), /Bundle with the export condition "workerd"/);
});
