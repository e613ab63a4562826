import assert from 'node:assert/strict';
import { test } from 'node:test';
import { launch } from '../cli/support.mjs';
import { missing, program } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';
import { until } from '../support/until.mjs';

const bun = program('bun', 'see https://bun.sh');
const node24 = process.env.FORBEAR_NODE24;
const skip = bun.skip || (node24 ? false : missing('FORBEAR_NODE24 does not name a Node 24'));
const RUNTIMES = { 'this Node': process.execPath, 'Node 24': node24, Bun: bun.path };

/** Says what came of asking for the lock, and holds it until its input ends. */
const HOLDER = `import(${JSON.stringify(new URL('../../../dist/esm/node/store/lock.js', import.meta.url))})
  .then(({ lockFolder }) => lockFolder('.'))
  .then(({ afterCrash }) => (afterCrash ? 'taken over' : 'locked'), (error) => error.reason ?? error.message)
  .then((said) => {
    globalThis.Bun?.gc(true);
    console.log(said);
    process.stdin.resume();
  });`;

for (const [name, path] of Object.entries(RUNTIMES)) {
  test(`the lock of ${name} holds against every runtime, even suspended, and ends with it`, { skip }, async (t) => {
    const cwd = scratch(t);
    const ask = async (other) => (await launch(other, ['-e', HOLDER], { cwd })).stdout.trim();
    const owner = launch(path, ['-e', HOLDER], { cwd, input: null });
    t.after(() => owner.child.kill('SIGKILL'));
    await until(() => owner.output.stdout === 'locked\n');
    if (process.platform !== 'win32') owner.child.kill('SIGSTOP');
    for (const other of Object.values(RUNTIMES)) assert.equal(await ask(other), 'in_use', other);
    owner.child.kill('SIGKILL');
    await owner;
    assert.equal(await ask(path === bun.path ? node24 : bun.path), 'taken over');
  });
}
