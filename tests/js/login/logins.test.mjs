import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { createFetch } from 'forbear';
import { folderStore } from 'forbear/node';
import { replay } from 'forbear/testing';
import { answer, everythingIn, pageFor, serve } from '../cli/support.mjs';
import { rig } from '../crawl/support.mjs';
import { scratch } from '../support/scratch.mjs';
import { BLAME, pages, run, shop } from './rig.mjs';

const reasons = (failures) => [...new Set(failures.map(({ reason, retryable }) => `${reason} ${retryable}`))];

describe('logins', { concurrency: 4 }, () => {
  for (const redirects of [false, true]) {
    const refusal = redirects ? 'a redirect' : 'a 401';

    test(`${refusal} signs in once for all, at no cost, and no secret is kept`, async (t) => {
      const [site, dir] = [await shop(t, { life: 40, redirects }), scratch(t)];
      const logins = { [site.host]: ({ fetch }) => fetch(`${site.url}/login?password=s3cretword`) };
      const options = { cookies: true, logins, retry: { attempts: 1 }, requeue: false, store: folderStore(dir) };
      const { done, events, of } = await run(pages(site.url, 150), options);
      assert.deepEqual([done, site.signIns(), of('login_renewed').length], [150, 4, 4]);
      assert.deepEqual(of(...BLAME, 'soft_block'), []);
      assert.doesNotMatch(everythingIn(dir) + JSON.stringify(events), /s3cret/);
      assert.equal(replay(readFileSync(join(dir, 'attempts.jsonl'), 'utf8')).difference, null);
    });

    test(`with no logins, a wall of ${refusal} is a login that has run out, and no ban`, async (t) => {
      const [site, dir] = [await shop(t, { life: 40, redirects }), scratch(t)];
      const options = () => ({ store: folderStore(dir), headers: { authorization: site.issue() } });
      const first = await run(pages(site.url, 200), options());
      assert.deepEqual([first.done, first.failed, reasons(first.failures)], [40, 160, ['login_required true']]);
      assert.deepEqual([first.of(...BLAME), first.of('login_lost').length], [[], 1]);
      assert.ok(site.requests.length < 80, `${site.requests.length} requests`);
      assert.equal(replay(readFileSync(join(dir, 'attempts.jsonl'), 'utf8')).difference, null);
      assert.equal((await run([], { ...options(), retryFailed: true })).done, 80);
    });
  }

  test('with no logins, a lone 401 is its own, and open pages behind closed ones are all fetched', async (t) => {
    const { url } = await shop(t);
    const lone = await run([`${url}/never/0`, ...pages(url, 30, 'open')]);
    assert.deepEqual([lone.done, reasons(lone.failures), lone.of('login_lost')], [30, ['client_error false'], []]);
    assert.equal((await run([...pages(url, 30, 'never'), ...pages(url, 30, 'open')])).done, 30);
  });

  test('a late answer neither signs in again nor takes the new cookie away', async (t) => {
    let late;
    const intercept = ({ path, tries }, response) => {
      if (path === '/p/0' && tries === 1) late = response;
      if (path === '/p/20') answer(late, 401, '', { 'set-cookie': 'sid=; Path=/; Max-Age=0' });
      return response === late;
    };
    const site = await shop(t, { intercept });
    const logins = { [site.host]: ({ fetch }) => fetch(`${site.url}/login`) };
    assert.deepEqual([(await run(pages(site.url, 60), { cookies: true, logins })).done, site.signIns()], [60, 1]);
  });

  test('a login that lasts for two pages is renewed for as long as it helps', async (t) => {
    const site = await shop(t, { life: 2 });
    const { done } = await run(pages(site.url, 40), { logins: site.logins, requeue: false });
    assert.deepEqual([done, site.signIns()], [40, 20]);
  });

  test('URLs that are always refused cost few sign-ins, and no other page', async (t) => {
    const site = await shop(t, { life: 50 });
    const urls = pages(site.url, 120).map((url, at) => (at % 6 === 3 ? url.replace('/p/', '/never/') : url));
    const { done, failures } = await run(urls, { logins: site.logins });
    assert.deepEqual([done, reasons(failures)], [100, ['login_required true']]);
    assert.ok(site.signIns() <= 7, `${site.signIns()} sign-ins`);
  });

  for (const [what, login, error] of [
    ['throws', () => Promise.reject(new Error('wrong password')), /^wrong password$/],
    ['hangs', () => new Promise(() => {}), /timed out/],
    ['does not help', () => ({ authorization: 'stale' }), /did not help$/],
    ['sends a bad header', ({ fetch, host }) => fetch(`http://${host}/`, { headers: { a: 's3\ncret' } }), /not allow$/],
    ['gives a bare token', () => 's3cret', /^a login must give an object of headers/],
  ]) {
    test(`a login that ${what} ends in login_required with its cause`, async (t) => {
      const site = await shop(t);
      const counted = t.mock.fn(login);
      const options = { logins: { [site.host]: counted }, timeouts: { totalMs: 1500 } };
      const { failed, failures, of } = await run(pages(site.url, 100), options);
      assert.deepEqual([failed, reasons(failures), of(...BLAME)], [100, ['login_required true'], []]);
      for (const failure of failures) assert.match(failure.error, error);
      assert.ok(counted.mock.callCount() <= 3 && site.requests.length < 70, `${site.requests.length} requests`);
    });
  }

  test('each identity has its own login, which reaches no other host', async (t) => {
    const other = await serve(t, ({ path }, response) => answer(response, 200, pageFor(path)));
    const intercept = ({ path, headers }, response) => {
      const leaves = path === '/away' && headers['x-pass'] !== undefined;
      if (leaves) answer(response, 302, '', { location: `${other.url}/there` });
      return leaves;
    };
    const [site, tokens] = [await shop(t, { intercept }), {}];
    const login = ({ identity }) => ({ 'x-pass': Object.assign(tokens, { [identity]: site.issue() })[identity] });
    const urls = ['ann', 'bob'].flatMap((identity) => pages(site.url, 10, identity).map((url) => ({ url, identity })));
    urls.push({ url: `${site.url}/away`, identity: 'ann' }, { url: other.url, identity: 'ann' });
    const { done } = await run(urls, { logins: { [site.host]: login } });
    assert.deepEqual([done, site.signIns(), other.requests.length], [22, 2, 2]);
    for (const { path, headers } of site.requests.filter(({ headers }) => headers['x-pass']))
      assert.equal(headers['x-pass'], tokens[path.startsWith('/bob') ? 'bob' : 'ann']);
    assert.doesNotMatch(JSON.stringify(other.requests), /s3cret/);
  });

  test("a login's fetch follows a redirect to the sign-in page, with one slot and under an expect", async (t) => {
    const site = await shop(t, { redirects: true });
    const logins = { [site.host]: ({ fetch }) => fetch(`${site.url}/account`) };
    const expect = async (response) => (await response.text()).includes('All about');
    const options = { cookies: true, logins, expect, concurrency: 1, headers: { 'user-agent': 'mine' } };
    assert.equal((await run(pages(site.url, 3), options)).done, 3);
    assert.deepEqual([...new Set(site.requests.map(({ headers }) => headers['user-agent']))], ['mine']);
  });

  test('createFetch signs in once for its calls, and sends a POST again only after a 401', async (t) => {
    const site = await shop(t, { life: 20 });
    const fetch = createFetch({ logins: site.logins });
    const responses = await Promise.all(pages(site.url, 30).map((url) => fetch(url, { method: 'POST', body: 'x' })));
    assert.deepEqual([responses.filter(({ ok }) => ok).length, site.signIns()], [30, 2]);
    for (const url of pages(site.url, 10, 'never')) assert.equal((await fetch(url)).status, 401);
    assert.equal(site.signIns(), 4);

    const away = await shop(t, { redirects: true });
    const post = createFetch({ logins: away.logins });
    await assert.rejects(post(`${away.url}/order`, { method: 'POST' }), { reason: 'login_required' });
    assert.equal((await post(`${away.url}/next`, { method: 'POST' })).status, 200);
    assert.equal(away.requests.filter(({ path }) => path === '/order').length, 1);
  });

  test('createFetch rejects with what the login threw', async (t) => {
    const [site, cause] = [await shop(t), new Error('wrong password')];
    const fetch = createFetch({ logins: { [site.host]: () => Promise.reject(cause) }, onEvent() {} });
    await assert.rejects(fetch(site.url), { name: 'HostUnavailableError', reason: 'login_required', cause });
  });

  test('a stop does not wait for a login, and aborts it', async (t) => {
    const [site, stop] = [await shop(t), new AbortController()];
    let given;
    const login = ({ signal }) => {
      given = signal;
      stop.abort();
      return new Promise(() => {});
    };
    const { pending } = await run(pages(site.url, 20), { logins: { [site.host]: login }, signal: stop.signal });
    assert.deepEqual([pending, given.aborted], [20, true]);
  });

  test("a login sits out its host's pause, and is not taken to hang", async () => {
    const script = {
      'https://a.test/1': [401, 200],
      'https://a.test/login': [{ status: 429, headers: { 'retry-after': '200' } }, 200],
    };
    const logins = { '*.test': ({ fetch, host }) => fetch(`https://${host}/login`) };
    const { summary, elapsedMs } = await rig({ script }).run(['https://a.test/1'], { logins, requeue: false });
    assert.ok(summary.done === 1 && elapsedMs >= 200_000);
  });

  test('a mistake in the option is named', () => {
    assert.throws(() => createFetch({ logins: () => {} }), /logins must be an object/);
    assert.throws(() => createFetch({ logins: { 'a.test': {} } }), /logins\["a.test"\] must be a function/);
    assert.throws(() => createFetch({ logins: { 'https://a.test/': () => {} } }), /logins.*must be a host/);
  });
});
