import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { ROOT } from '../js/support/needs.mjs';
import { skip } from './rig.mjs';

test('the example starts everything with one command, and ends by itself', { skip }, async (t) => {
  const cwd = mkdtempSync(join(tmpdir(), 'forbear-fleet-'));
  t.after(() => rmSync(cwd, { recursive: true }));
  cpSync(join(ROOT, 'examples/fleet'), cwd, { recursive: true, filter: (path) => basename(path) !== 'node_modules' });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/forbear'));
  for (const name of ['bullmq', 'ioredis'])
    symlinkSync(join(ROOT, 'tests/redis/node_modules', name), join(cwd, 'node_modules', name));

  const { REDIS_URL: _, ...env } = process.env;
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['start.mjs'], { cwd, env, timeout: 90_000 });
  assert.match(stdout, /^failed: \S+ not_found: HTTP 404/m);
  assert.match(stdout, /^55 of 56 pages arrived$/m);
  assert.equal(stderr, '');
});
