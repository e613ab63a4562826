import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { lockFolder } from '../../../dist/esm/node/store/lock.js';
import { scratch } from '../support/scratch.mjs';

const HOLDER = `
  import { lockFolder } from ${JSON.stringify(new URL('../../../dist/esm/node/store/lock.js', import.meta.url))};
  process.on('message', () => lockFolder(process.argv[1]).then(() => 'locked', (error) => error.reason).then((said) => process.send(said)));
  process.send('ready');
`;

async function holder(t, dir) {
  const child = spawn(process.execPath, ['--input-type=module', '-e', HOLDER, dir], {
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  t.after(() => child.kill('SIGKILL'));
  await once(child, 'message');
  return {
    child,
    async lock() {
      child.send('go');
      return (await once(child, 'message'))[0];
    },
  };
}

describe('the folder lock', { concurrency: true }, () => {
  test('refuses a second process, by name, even while the first is suspended', async (t) => {
    const dir = scratch(t);
    const first = await holder(t, dir);
    assert.equal(await first.lock(), 'locked');
    if (process.platform !== 'win32') first.child.kill('SIGSTOP');
    await assert.rejects(lockFolder(dir), {
      reason: 'in_use',
      message: new RegExp(`in use by process ${first.child.pid}\\.`),
    });
  });

  test('is free after kill -9, even if the pid is in use again', async (t) => {
    const dir = scratch(t);
    const first = await holder(t, dir);
    await first.lock();
    first.child.kill('SIGKILL');
    await once(first.child, 'exit');
    const [claim] = readdirSync(dir);
    renameSync(join(dir, claim), join(dir, claim.replace(/\d+/, process.ppid)));
    const lock = await lockFolder(dir);
    assert.equal(lock.afterCrash, true);
    lock.release();
    assert.deepEqual(readdirSync(dir), []);
  });

  test('goes to exactly one of several that start together', async (t) => {
    const dir = scratch(t);
    const starters = await Promise.all([1, 2, 3].map(() => holder(t, dir)));
    assert.deepEqual((await Promise.all(starters.map(({ lock }) => lock()))).sort(), ['in_use', 'in_use', 'locked']);
    for (let round = 0; round < 5; round++) {
      const own = scratch(t);
      const results = await Promise.allSettled([1, 2, 3, 4, 5, 6].map(() => lockFolder(own)));
      const won = results.filter(({ status }) => status === 'fulfilled');
      assert.equal(won.length, 1);
      won[0].value.release();
    }
  });

  test('does not follow a copy of the folder', async (t) => {
    const [dir, copy] = [scratch(t), scratch(t)];
    const lock = await lockFolder(dir);
    cpSync(dir, copy, { recursive: true });
    (await lockFolder(copy)).release();
    lock.release();
    assert.deepEqual(readdirSync(copy), []);
  });

  test("holds for another machine's process while it shows life", async (t) => {
    const dir = scratch(t);
    const claim = join(dir, '.lock-7-0123456789ab-00ff');
    writeFileSync(claim, '');
    const heartbeat = setInterval(() => utimesSync(claim, new Date(), new Date()), 100);
    await assert.rejects(lockFolder(dir), /process 7 on another machine/).finally(() => clearInterval(heartbeat));
    (await lockFolder(dir)).release();
  });
});
