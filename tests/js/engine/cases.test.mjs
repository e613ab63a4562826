// The shared collections of server hints and of real clients' errors, through the public Engine.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Engine } from 'forbear';
import { sharedData } from '../support/needs.mjs';
import { attempt, NOW, URL } from './rig.mjs';

const hints = sharedData('cases/server-hints.jsonl');
const errors = sharedData('transport-errors/captured.jsonl');

const linesOf = ({ path }) => readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse);
const isRetry = ({ action }) => action === 'retry_now' || action === 'wait';
const isFree = (other) => other.action === 'send' || other.waitMs <= 2000;

const HOLDS = {
  wait: ({ action, waitMs }, other, ms) =>
    action === 'wait' && waitMs >= ms && waitMs <= 1.25 * ms + 2000 && other.waitMs >= ms,
  defer: ({ action, notBefore }, _, ms, now) => action === 'dead_letter' && notBefore >= now + ms,
  backoff: ({ action, waitMs }) => action === 'wait' && waitMs <= 10_000,
  retry: isRetry,
  later: ({ action }) => action === 'wait' || action === 'dead_letter',
  accept_and_pause: ({ action }, other, ms) => action === 'accept' && other.waitMs >= ms,
  accept: ({ action }, other) => action === 'accept' && isFree(other),
  give_up: ({ action }, other) => action === 'give_up' && isFree(other),
};

test('every server hint gets its decision, in any time zone', { skip: hints.skip }, (t) => {
  const lines = linesOf(hints);
  for (const [seed, zone] of ['UTC', 'Asia/Kolkata', 'America/Los_Angeles'].entries()) {
    process.env.TZ = zone;
    for (const { name, now, status, headers, body, expect, ms } of lines) {
      const engine = new Engine({}, { seed });
      const decision = attempt(engine, URL, { status, headers, body }, now);
      const other = engine.admit({ url: `${URL}other` }, now);
      assert.ok(HOLDS[expect](decision, other, ms, now), `${name}: ${JSON.stringify([decision, other])}`);
    }
  }
  t.diagnostic(`${lines.length} hints`);
});

/** A captured error as a live object: its class by name, and its causes. */
function revive(captured) {
  if (typeof captured !== 'object' || captured === null) return captured;
  const { constructor: kind = 'Error', cause, errors, ...fields } = captured;
  const Kind = Object.defineProperty(class extends Error {}, 'name', { value: kind });
  return Object.assign(new Kind(), fields, cause && { cause: revive(cause) }, errors && { errors: errors.map(revive) });
}

/** Checks the decision for each captured error that `select` picks, both as it was stored and as a live object. */
function eachError(t, method, select, holds) {
  const all = linesOf(errors).filter(({ error }) => error);
  const lines = all.filter((line) => select(line, all));
  const wrong = lines.filter(({ error }) =>
    [error, revive(error)].some((error) => !holds(attempt(new Engine(), { url: URL, method }, { error }, NOW))),
  );
  assert.deepEqual(
    wrong.map(({ client, fault }) => `${client} ${fault}`),
    [],
  );
  assert.ok(lines.length > 0);
  t.diagnostic(`${lines.length} errors`);
}

/** The lines for which the same client threw the very same error. */
const lookalikes = ({ client, error }, all) =>
  all.filter((other) => other.client === client && JSON.stringify(other.error) === JSON.stringify(error));
const isAbort = ({ fault }) => fault.startsWith('caller_abort');

test('a network fault that may pass is retried, unless the client reports it as an abort', {
  skip: errors.skip,
}, (t) => {
  const select = (line, all) =>
    line.transient && !(line.fault === 'abort_signal_timeout' && lookalikes(line, all).some(isAbort));
  eachError(t, 'GET', select, isRetry);
});

test("a caller's bug, an abort or a bad certificate is not, where the error shows it", { skip: errors.skip }, (t) => {
  const isHopeless = ({ phase, fault }) => phase === 'caller' || /^tls_(expired|self_signed|wrong_host)/.test(fault);
  const select = (line, all) =>
    isHopeless(line) && (isAbort(line) || !lookalikes(line, all).some(({ transient }) => transient));
  eachError(t, 'GET', select, ({ action }) => action === 'give_up');
});

test('a POST that may have been sent is never retried', { skip: errors.skip }, (t) => {
  const select = ({ request_sent }) => request_sent;
  eachError(t, 'POST', select, (decision) => !isRetry(decision));
});
