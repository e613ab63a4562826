import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratch } from '../support/scratch.mjs';
import { answer, forbear, pageFor, records, serve, writeList } from './support.mjs';

const PAGES = {
  '/app': '<title>App</title><div id="root"></div><script src="/app.js"></script>',
  '/gone': '<h1>Page not found: &lt;b&gt;</h1>',
};

test('junk is listed, counted and advised on, and --reject-junk fails it', async (t) => {
  const dir = scratch(t);
  const { url } = await serve(t, ({ path }, response) => answer(response, 200, PAGES[path] ?? pageFor(path)));
  writeList(dir, [`${url}/app`, `${url}/gone`, `${url}/real`]);
  const kinds = (folder, file) => records(dir, folder, file).map(({ junk }) => junk?.kind);

  const flagged = await forbear(dir, ['fetch', 'list.txt', '-o', 'all']);
  assert.equal(flagged.code, 0);
  assert.match(flagged.stdout, /1 script_shell on 127\.0\.0\.1:\d+\n.*Playwright/);
  assert.deepEqual(kinds('all', 'results.jsonl').sort(), ['not_found', 'script_shell', undefined]);
  await forbear(dir, ['report', 'all']);
  assert.match(readFileSync(join(dir, 'all/report.html'), 'utf8'), /<h2>Junk<\/h2>[\s\S]*Page not found: &#60;b&#62;/);

  const rejected = await forbear(dir, ['fetch', 'list.txt', '-o', 'clean', '--reject-junk']);
  assert.match(rejected.stdout, /2 junk_page/);
  assert.deepEqual(kinds('clean', 'results.jsonl'), [undefined]);
  assert.deepEqual(kinds('clean', 'failed.jsonl').sort(), ['not_found', 'script_shell']);
});
