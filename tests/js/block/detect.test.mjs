import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { detectBlock } from 'forbear';
import { sharedData } from '../support/needs.mjs';

test('the platform decodes legacy charsets for the wasm', () => {
  for (const [charset, hex, text] of [
    ['windows-1250', '4f646d6f776120646f7374ea7075', 'Odmowa dostępu'],
    ['windows-1251', 'c4eef1f2f3ef20e7e0eff0e5f9b8ed', 'Доступ запрещён'],
    ['windows-1252', '4c92616363e87320e020636520736974652065737420626c6f7175e9', 'L’accès à ce site est bloqué'],
    ['windows-1254', '457269fe696d20656e67656c6c656e6469', 'Erişim engellendi'],
    ['koi8-r', 'e4cfd3d4d5d020dac1d0d2c5ddc5ce', 'Доступ запрещен'],
    ['gbk', 'b7c3cecab1bbbedcbef8', '访问被拒绝'],
    ['big5', 'a9dab5b4a673a8fa', '拒絕存取'],
    ['shift_jis', '8341834e835a83588b9194db', 'アクセス拒否'],
    ['euc-jp', 'a5a2a5afa5bba5b9b5f1c8dd', 'アクセス拒否'],
    ['euc-kr', 'c1a2b1d920b0c5bace', '접근 거부'],
  ]) {
    const body = Buffer.from(hex, 'hex');
    const headers = { 'content-type': `text/html; charset=${charset}` };
    assert.equal(detectBlock({ body, status: 200, headers })?.evidence, `the text says "${text}"`);
  }
});

test('an unknown charset is no error', () => {
  const body = Buffer.from('<meta charset="no-such"><h1>Access denied</h1>Acc\xE8s refus\xE9', 'latin1');
  assert.equal(detectBlock({ body, status: 200 })?.kind, 'denied');
});

test('only the start of a huge body is read', () => {
  const body = Buffer.alloc(50 << 20, ' ');
  body.write('<h1>Verify you are human</h1>', body.length - 100);
  assert.equal(detectBlock({ body, status: 200 }), null);
  body.write('<script>window._cf_chl_opt = {}</script>');
  assert.equal(detectBlock({ body, status: 200 })?.vendor, 'cloudflare');
});

const corpus = sharedData('pages');

test('finds 95% of the saved block pages, with no false alarm', { skip: corpus.skip }, () => {
  const lines = readFileSync(join(corpus.path, 'manifest.jsonl'), 'utf8').trim().split('\n');
  const pages = lines.map((line) => JSON.parse(line)).filter(({ kind }) => kind !== 'login');
  const flagged = ({ file }) => detectBlock({ body: gunzipSync(readFileSync(join(corpus.path, file))), status: 200 });
  const blocks = pages.filter(({ label }) => label === 'block');
  assert.deepEqual(pages.filter(({ label }) => label === 'ordinary').filter(flagged), []);
  assert.ok(blocks.filter(flagged).length / blocks.length >= 0.95);
});

test('a Response given as it is gets advice, since its body is a stream', () => {
  assert.throws(() => detectBlock(new Response('page')), /not a stream: read it first/);
});
