// What the transport does to the process that it runs in.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { ROOT } from '../support/needs.mjs';
import { A, skip, web } from './rig.mjs';

async function run(code, openFiles = 1024) {
  const args = ['-c', `ulimit -n ${openFiles} && exec "$@"`, 'sh', process.execPath, '--input-type=module', '-e', code];
  return JSON.parse((await promisify(execFile)('sh', args, { cwd: ROOT })).stdout);
}

async function hosts(t, count) {
  const servers = await Promise.all(Array.from({ length: count }, () => web(t, (_, response) => response.end('page'))));
  return JSON.stringify(servers.map(({ port }) => `http://${A}:${port}/`));
}

describe('the process', { skip }, () => {
  test('idle connections leave room for files, and give way when files run out all the same', async (t) => {
    const code = `
      import { closeSync, openSync } from 'node:fs';
      import { nodeTransport } from 'forbear/node';
      const [transport, urls] = [nodeTransport(), ${await hosts(t, 120)}];
      let pages = 0;
      for (const [n, url] of urls.entries()) {
        if (n < 100) closeSync(openSync('package.json'));
        if (n === 100) try { for (;;) openSync('package.json'); } catch {}
        if ((await (await transport(url, {})).text()) === 'page') pages += 1;
      }
      console.log(pages);`;
    assert.equal(await run(code, 96), 120);
  });

  test("the global fetch keeps Node's own agent", async () => {
    const code = `
      await import('forbear/node');
      const { Agent } = await import('undici');
      console.log(globalThis[Symbol.for('undici.globalDispatcher.1')] instanceof Agent);`;
    assert.equal(await run(code), false);
  });
});
