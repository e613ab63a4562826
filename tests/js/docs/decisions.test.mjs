// Each row of the table from outcome to decision, put to the engine.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Engine } from 'forbear';
import { attempt, NOW, URL } from '../engine/rig.mjs';
import { ROOT } from '../support/needs.mjs';

const coded = (code, syscall) => ({ error: Object.assign(new Error(code), { code, syscall }) });

/** What a row's words add to its statuses, or stand for where it has none. The first match counts. */
const OUTCOMES = [
  [/quota/, { headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '30' } }],
  [/own check/, { invalid: 'no items' }],
  [/block page|challenge/, { body: '<title>Shop</title><p>Please verify that you are human.</p>' }],
  [/by location/, { body: 'This site is not available in your country.' }],
  [/Location/, { headers: { location: '/next' } }],
  [/sign-in/, { headers: { location: '/login' } }],
  [/Retry-After/, { headers: { 'retry-after': '2' } }],
  [/over 5 minutes/, { headers: { 'retry-after': '301' } }],
  [/^\d/, {}],
  [/timer/, { timeout: 'silence' }],
  [/refused/, coded('ECONNREFUSED', 'connect')],
  [/handshake/, coded('ERR_SSL_DECRYPTION_FAILED_OR_BAD_RECORD_MAC')],
  [/closed/, coded('ECONNRESET', 'read')],
  [/stopped short/, { error: new TypeError('terminated') }],
  [/says no more/, { error: new TypeError('Failed to fetch') }],
  [/lookup/, coded('EAI_AGAIN', 'getaddrinfo')],
  [/does not exist/, coded('ENOTFOUND', 'getaddrinfo')],
  [/proxy/, coded('UND_ERR_PRX_TLS')],
  [/certificate/, coded('CERT_HAS_EXPIRED')],
  [/not HTTP/, coded('HPE_INVALID_CONSTANT')],
  [/aborted/, { error: AbortSignal.abort().reason }],
  [/other error/, { error: new RangeError('a bug') }],
];

test('the table from outcome to decision is true', () => {
  const [table] = readFileSync(join(ROOT, 'docs/decisions.md'), 'utf8').match(/^\| Outcome \|.*?\n\n/ms);
  const rows = table.trim().split('\n').slice(2);
  assert.ok(rows.length > 0);
  for (const row of rows) {
    const [, words, action, reason, host] = row.replaceAll('`', '').split(/ ?\| ?/);
    const [, outcome] = OUTCOMES.find(([pattern]) => pattern.test(words));
    for (const status of words.match(/\d{3}/g)?.map(Number) ?? [undefined]) {
      const engine = new Engine();
      const decision = attempt(engine, URL, { status, ...outcome }, NOW);
      assert.deepEqual([decision.action, decision.reason], [action, reason], `${status}: ${row}`);
      const { paused, failures } = engine.host(URL, NOW);
      if (host === '') assert.deepEqual([paused, failures], [null, 0], row);
      if (/^Paused (for|until)/.test(host)) assert.notEqual(paused, null, row);
      if (/^Counts/.test(host)) assert.equal(failures, 1, row);
    }
  }
});
