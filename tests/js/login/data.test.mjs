import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { crawl } from 'forbear';
import { folderStore } from 'forbear/node';
import { answer, forbear, pageFor, records, serve } from '../cli/support.mjs';
import { rig } from '../crawl/support.mjs';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';

const byPath = (lines) => Object.fromEntries(lines.map(({ url, data }) => [new URL(url).pathname, data]));
const site = (t) =>
  serve(t, ({ path, tries }, response) =>
    answer(response, path === '/gone' ? 404 : path === '/flaky' && tries < 3 ? 503 : 200, pageFor(path)),
  );

test('data goes through retries, add and a stop, and comes back with each page and failure', async (t) => {
  const [{ url }, dir, stop, heard] = [await site(t), scratch(t), new AbortController(), []];
  const options = {
    retry: { baseMs: 1 },
    concurrency: 1,
    store: folderStore(dir),
    onFailure: (failure) => heard.push(failure),
    onPage(_, { url, data, add }) {
      heard.push({ url, data: structuredClone(data) });
      if (!url.endsWith('/list')) return;
      data.page = 'changed by the handler';
      for (const [path, data] of Object.entries({ '/flaky': { sku: 7 }, '/gone': ['é'], '/zero': 0, '/null': null }))
        add({ url: path, data });
      stop.abort();
    },
  };
  const first = await crawl([{ url: `${url}/list`, data: { page: 1 } }], { ...options, signal: stop.signal });
  assert.equal(first.pending, 4);
  const again = await crawl([{ url: `${url}/list`, data: 'no part of the key' }], options);
  assert.equal(again.total, 5);
  const pages = { '/list': { page: 1 }, '/flaky': { sku: 7 }, '/zero': 0, '/null': null };
  assert.deepEqual(byPath(heard), { ...pages, '/gone': ['é'] });
  assert.deepEqual(byPath(records(dir, 'results.jsonl')), pages);
  assert.deepEqual(byPath(records(dir, 'failed.jsonl')), { '/gone': ['é'] });
});

test('a stored folder gives its data back', async (t) => {
  const [dir, heard] = [scratch(t), []];
  cpSync(join(ROOT, 'tests/fixtures/data-v1'), dir, { recursive: true });
  await rig({}).run([], { store: folderStore(dir), retryFailed: true, onPage: (_, page) => heard.push(page) });
  assert.deepEqual(byPath(heard), { '/failed': ['a', 1], '/pending': { sku: 7, tags: [null, true] } });
});

test('data that is too large or is not JSON is refused by name, and the rest go on', async () => {
  const loop = {};
  loop.self = loop;
  const cases = [
    ['x'.repeat(65_534), undefined],
    [{ left: undefined }, undefined],
    ['é'.repeat(32_768), /^data may be up to 64 KB as JSON, and this is 65538 bytes$/],
    [{ when: new Date(0) }, /^data must be JSON: its field "when" is a Date$/],
    [new Map(), /^data must be JSON: it is a Map$/],
    [{ id: 1n }, /"id" is a bigint/],
    [[Number.NaN], /is NaN/],
    [() => 1, /it is a function/],
    [loop, /^data must be JSON: .*circular/],
  ];
  const { failures, pages } = await rig({}).run(cases.map(([data], at) => ({ url: `https://a.test/${at}`, data })));
  assert.equal(pages.size, 2);
  for (const [at, [, message]] of cases.entries()) {
    if (message) assert.match(failures.get(`https://a.test/${at}`).error, message);
  }
});

test('an unknown field gets one warning that points to data, and a failure given as input gets none', async (t) => {
  const warn = t.mock.method(console, 'warn', () => {});
  const failure = { url: 'https://a.test/f', key: 'f', reason: 'timeout', retryable: true, attempts: 5, at: 1 };
  await rig({}).run([failure, { url: 'https://a.test/1', sku: 1 }, { url: 'https://a.test/2', sku: 2 }]);
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /"sku".* data/);
});

test("the command keeps a list's other columns and fields, also from failed.jsonl", async (t) => {
  const [{ url }, dir] = [await site(t), scratch(t)];
  const fetch = async (name, text) => {
    if (text) writeFileSync(join(dir, name), text);
    const out = join(dir, `out-${name.replace(/\W/g, '')}`);
    const { stderr } = await forbear(dir, ['fetch', name, '-o', out]);
    return { stderr, data: byPath([...records(out, 'results.jsonl'), ...records(out, 'failed.jsonl')]) };
  };
  const wide = 'x'.repeat(70_000);
  const rows = ['SKU;Link;note;note', `007;${url}/a;"x;y";1e3`, `008;${url}/gone`, `009;${url}/wide;${wide};`];
  const table = await fetch('a.csv', rows.join('\r\n'));
  const gone = { SKU: '008', note: '', 'note (4)': '' };
  const a = { SKU: '007', note: 'x;y', 'note (4)': '1e3' };
  assert.deepEqual(table.data, { '/a': a, '/gone': gone, '/wide': undefined });
  assert.match(table.stderr, /line 4: data may be up to 64 KB/);
  assert.deepEqual((await fetch('out-acsv/failed.jsonl')).data, { '/gone': gone });
  assert.deepEqual((await fetch('b.csv', `01,${url}/a\n02,${url}/b`)).data, { '/a': { 1: '01' }, '/b': { 1: '02' } });
  const lines = [{ url: `${url}/a`, data: [1] }, { url: `${url}/b`, method: 'GET', sku: 7 }, { url: `${url}/c` }];
  const json = await fetch('c.jsonl', lines.map((line) => JSON.stringify(line)).join('\n'));
  assert.deepEqual(json.data, { '/a': [1], '/b': { sku: 7 }, '/c': undefined });
});
