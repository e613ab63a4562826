import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { ROOT } from '../js/support/needs.mjs';

test("the adapters' types fit those of the real libraries", () => {
  const { status, stdout } = spawnSync('npx tsc --project tests/adapters', {
    cwd: ROOT,
    encoding: 'utf8',
    shell: true,
  });
  assert.equal(status, 0, stdout);
});
