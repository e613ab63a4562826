import assert from 'node:assert/strict';
import { test } from 'node:test';
import { keyOf } from '../../../dist/esm/crawl/key.js';
import { KeySet } from '../../../dist/esm/crawl/key-set.js';

test('default keys are frozen, since folders hold them', () => {
  assert.equal(keyOf('GET', 'https://shop.example/done', ''), '8b6412402b3af2e47a395cc9');
  assert.equal(keyOf('POST', 'https://shop.example/order', 'item=1'), 'b813b4de9476fab42499c911');
});

test('a key set tells every key apart, hashed or not, as it grows', () => {
  const forms = [
    (n) => keyOf('GET', `https://a.test/${n}`, ''),
    (n) => n.toString(16).padStart(24, '0'),
    (n) => n.toString(16).padStart(8, '0').padEnd(24, '0'),
    (n) => `item ${n}`,
  ];
  for (const form of forms) {
    const set = new KeySet();
    for (let n = 0; n < 30_000; n++) set.add(form(n % 20_000));
    assert.equal(set.size, 20_000);
    for (let n = 19_000; n < 21_000; n++) assert.equal(set.has(form(n)), n < 20_000);
  }
});
