import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { attemptsOf, createFetch, detectBlock, detectJunk, Engine, JunkError } from 'forbear';
import { virtualClock } from 'forbear/testing';
import { sharedData } from '../support/needs.mjs';

const MISSING = '<title>Shop</title><h1>Page not found</h1>';
const NOT_FOUND = { kind: 'not_found', evidence: 'the text says "Page not found"' };

test('detectJunk gives a kind and evidence, or null', () => {
  assert.deepEqual(detectJunk({ body: MISSING }), NOT_FOUND);
  assert.equal(detectJunk({ body: '<h1>Oak table</h1>', status: 200, headers: {}, url: 'https://a.test/' }), null);
  assert.equal(detectJunk({}), null);
  assert.throws(() => detectJunk(MISSING), /detectJunk takes an object/);
});

test('a message behind long styles is reached, in text and in bytes, wherever a character is cut', () => {
  for (const length of [32_750, 32_751, 32_752, 60_000, 400_000]) {
    const text = `<style>/* ${'語'.repeat(length)} */</style>${MISSING}`;
    for (const body of [text, Buffer.from(text)]) assert.deepEqual(detectJunk({ body }), NOT_FOUND, `${length}`);
  }
});

test('so is one in a body that comes in pieces', async () => {
  const parts = ['<style>', ...Array(9).fill('p{} '.repeat(9000)), `</style>${MISSING}`];
  const transport = async () => new Response(ReadableStream.from(parts.map((part) => Buffer.from(part))));
  await assert.rejects(createFetch({ transport, junk: 'reject' })('https://a.test/'), { junk: NOT_FOUND });
});

test('createFetch looks for junk only when it is told to', async () => {
  const transport = async () => new Response(MISSING, { headers: { 'content-type': 'text/html' } });
  const get = (junk) => createFetch({ transport, junk })('https://a.test/x');
  assert.ok(!('junk' in attemptsOf(await get())[0]));
  assert.deepEqual(attemptsOf(await get('flag'))[0].junk, NOT_FOUND);
  await assert.rejects(get('reject'), { name: 'JunkError', reason: 'junk_page', junk: NOT_FOUND });
  assert.throws(() => new Engine({ junk: true }), /junk must be "flag", "reject" or false/);
});

test('a maintenance page that is rejected is retried as a 503 is, and never returned', async () => {
  for (const [retry, sends] of [
    [{ attempts: 3 }, 3],
    [{ statuses: [429] }, 1],
  ]) {
    const clock = virtualClock();
    const transport = async () => new Response('<h1>Down for maintenance</h1>');
    const error = await clock.run(
      createFetch({ clock, transport, retry, junk: 'reject' })('https://a.test/').catch((e) => e),
    );
    assert.ok(error instanceof JunkError);
    assert.deepEqual([error.reason, error.junk.kind, attemptsOf(error).length], ['server_error', 'maintenance', sends]);
  }
});

const corpus = sharedData('pages-wide');

test('the wide corpus: 93% of blocks, 80% of junk and half of each kind, with few alarms', {
  skip: corpus.skip,
}, () => {
  const lines = readFileSync(join(corpus.path, 'manifest.jsonl'), 'utf8').trim().split('\n');
  const pages = lines.map((line) => {
    const { file, label, kind } = JSON.parse(line);
    const body = gunzipSync(readFileSync(join(corpus.path, file)));
    return { label, kind, block: detectBlock({ body }), junk: detectJunk({ body }) };
  });
  const share = (isAmong, isFound) => pages.filter(isAmong).filter(isFound).length / pages.filter(isAmong).length;
  const [isBlock, isJunk] = [({ block }) => block, ({ junk }) => junk];
  assert.ok(share(({ label }) => label === 'block', isBlock) >= 0.93);
  assert.ok(share(({ label }) => label !== 'block', isBlock) <= 0.001);
  assert.ok(share(({ label }) => label === 'junk', isJunk) >= 0.8);
  assert.ok(share(({ label }) => label === 'ordinary', isJunk) <= 0.005);
  for (const kind of ['not_found', 'script_shell', 'maintenance', 'error', 'placeholder'])
    assert.ok(
      share(
        (page) => page.kind === kind,
        ({ junk }) => junk?.kind === kind,
      ) >= 0.5,
      kind,
    );
});
