import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderStore } from 'forbear/node';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';
import { counts, rig } from './support.mjs';

test('the frozen folder with named quotas holds only what draws on the spent one, and keeps its header names', async (t) => {
  const [dir, sent] = [scratch(t), []];
  cpSync(join(ROOT, 'tests/fixtures/run-quotas-v1'), dir, { recursive: true });
  const wrap = (clock) => {
    const start = clock.now();
    const transport = async (url, { forbear }) => {
      sent.push([url, Math.round((clock.now() - start) / 3_600_000), ...(forbear.headerNames ?? [])]);
      return new Response('a page');
    };
    return Object.assign(transport, { capabilities: {} });
  };
  const { summary } = await rig({ wrap }).run(['https://api.test/users/2'], { store: folderStore(dir) });
  assert.deepEqual(summary, counts(7, 7));
  assert.deepEqual(sent.sort(), [
    ['https://api.test/search/2', 1, 'X-Shop'],
    ['https://api.test/users/2', 0],
    ['https://old.test/', 0],
  ]);
});
