// forbear/testing from the tarball, in the runtimes and under the runner that users bring. Jest is in package.test.mjs.
import assert from 'node:assert/strict';
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { program, ROOT } from '../js/support/needs.mjs';
import { recipe } from './support/docs.mjs';
import { consumerProject, HERE, run, tool } from './support/project.mjs';
import { reply, startSite } from './support/site.mjs';

const project = consumerProject();
cpSync(join(ROOT, 'tests/js/testing/long-crawl.mjs'), join(project, 'long-crawl.mjs'));
writeFileSync(
  join(project, 'kit.mjs'),
  `${recipe('testing.md', 'A first test', 'https://example.com')}
  const { longCrawl } = await import('./long-crawl.mjs');
  const real = await clock.run(createFetch({ clock, retry: { jitter: 0 } })(process.argv.at(-1)));
  const { attemptsOf } = await import('forbear');
  const attempts = attemptsOf(real).map(({ status, at }) => [status, at]);
  console.log(JSON.stringify({ attempts, trace: (await longCrawl({ count: 150, seed: 7 })).trace }));`,
);

async function resultIn(t, path, ...args) {
  const late = (step) => (response) => setTimeout(step, 30, response);
  const site = await startSite({ '/': [late(reply(503)), late(reply(200, 'page'))] });
  t.after(site.close);
  return JSON.parse((await run(path, [...args, 'kit.mjs', site.origin], project)).stdout);
}

let inNode;
for (const [name, { path, skip }, ...args] of [
  ['Deno', program('deno', 'see https://deno.com'), 'run', '--allow-net=127.0.0.1'],
  ['Bun', program('bun', 'see https://bun.sh')],
]) {
  test(`${name} passes the first example, and agrees with Node on a crawl and a real server`, { skip }, async (t) => {
    inNode ??= await resultIn(t, process.execPath);
    assert.deepEqual(
      inNode.attempts.map(([status]) => status),
      [503, 200],
    );
    assert.deepEqual(await resultIn(t, path, ...args), inNode);
  });
}

test('Vitest with msw', async () => {
  for (const name of ['msw', 'vitest'])
    symlinkSync(join(HERE, 'node_modules', name), join(project, 'node_modules', name), 'junction');
  writeFileSync(join(project, 'vitest.config.mjs'), "export default { test: { include: ['*.vitest.mjs'] } };");
  const { stdout } = await run(tool('vitest'), ['run', '--reporter=tap-flat', '--no-cache'], project);
  assert.equal(stdout.match(/^ok /gm).length, 23, stdout);
});
