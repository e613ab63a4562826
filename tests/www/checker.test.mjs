// The response checker, given what curl really prints for a server on loopback.
import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import { createFetch } from 'forbear';
import { program } from '../js/support/needs.mjs';
import { skip } from '../js/support/playground.mjs';
import { choose, field, problemOf, startSite } from './site.mjs';

const curl = program('curl', 'apt-get install curl');
const DENIAL = '<title>Access denied</title><h1>Access denied</h1><p>We have detected unusual traffic.</p>';
const PAGES = {
  '/challenge': [403, { 'cf-mitigated': 'challenge' }, '<title>Just a moment...</title>'],
  '/moved': [301, { location: '/denied' }, 'Moved'],
  '/denied': [200, {}, DENIAL],
  '/limited': [429, { 'retry-after': '30' }, 'Slow down'],
  '/account': [302, { location: '/login?next=/account' }, ''],
  '/login': [200, {}, '<title>Welcome</title><form><input name="user"></form>'],
  '/article': [200, {}, '<title>On HTTP</title><p>A reply starts so:<pre>\nHTTP/1.1 404 Whatever\n</pre>'],
};

describe('the response checker', { skip: skip || curl.skip }, () => {
  let site;
  const server = createServer(({ url }, response) => {
    const [status, headers, body] = PAGES[url.split('?')[0]];
    response.writeEarlyHints({ link: '</a.css>; rel=preload; as=style' });
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
  });
  const urlOf = (path) => `http://127.0.0.1:${server.address().port}${path}`;
  before(async () => {
    [site] = await Promise.all([startSite(), once(server.listen(0, '127.0.0.1'), 'listening')]);
  });
  after(() => Promise.all([site?.close(), server.close().closeAllConnections()]));

  async function open(t) {
    const page = await site.open(t);
    await choose(page, 'Check a response');
    return { page, verdict: () => page.getByRole('region', { name: 'Verdict' }).textContent() };
  }

  test("curl's output, in either box, gets the verdict that createFetch reaches", async (t) => {
    const { page, verdict } = await open(t);
    for (const [path, reason, expected] of [
      ['/challenge', 'blocked', /This is a block page.*cloudflare/],
      ['/moved', 'blocked', /This is a block page.*The 200 from .*\/denied/],
      ['/limited', 'rate_limited', /Retry in 3\d/],
      ['/account', 'login_required', /This is a block page.*leads to a sign-in page/],
      ['/article', 'ok', /Not a block page.*Accept/],
    ]) {
      let last;
      const onEvent = (event) => {
        if (event.type === 'attempt') last = event.cause ?? event.reason;
      };
      await createFetch({ retry: { attempts: 1 }, onEvent })(urlOf(path)).catch(() => {});
      assert.equal(last, reason);
      for (const [index, flags] of ['-siL', '-iL', '-svL', '-vL', '-viL'].entries()) {
        const command = `${curl.path} -q --noproxy '*' ${flags} ${urlOf(path)} 2>&1`;
        const { stdout } = await promisify(exec)(command);
        await page.getByRole('button', { name: 'Sign-in redirect' }).click();
        await field(page, index % 2 ? 'Headers' : 'Body').fill(index === 0 ? `~ $ curl -siL x\n${stdout}` : stdout);
        assert.match(await verdict(), expected, `${flags}\n${stdout}`);
      }
    }
  });

  test('pasted headers leave the body, however they were copied', async (t) => {
    const { page, verdict } = await open(t);
    await field(page, 'Headers').fill('HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n');
    assert.match(await verdict(), /This is a block page/);
    await field(page, 'Body').fill('');
    assert.match(await verdict(), /No body was given/);
    for (const headers of [
      'HTTP/1.1 200 Connection established\n\nHTTP/2 429\nretry-after: 30',
      'Request URL\nhttps://a.example/x\nStatus Code\n429 Too Many Requests\ndate\nTue, 01 Jan 2030 00:00:00 GMT\nretry-after\n30',
      'Status Code:\n429\nResponse Headers\nx-empty:\n\nretry-after:\n30\nRequest Headers\n:path:\n/x',
      ':status: 429\nx-empty:\nRetry-After: 30',
      'URL: https://a.example/x\nStatus: 429 Too Many Requests\nRetry-After: 30',
      '05:00:00.123456 * Connected to a.example\n05:00:00.123456 < HTTP/2 429\n05:00:00.123456 < retry-after: 30',
    ]) {
      await field(page, 'Status').fill('200');
      await field(page, 'Headers').fill(headers);
      assert.match(await verdict(), /Retry in 3\d/, headers);
    }
  });

  test('a redirect is judged by the URL that was asked for', async (t) => {
    const { page, verdict } = await open(t);
    await page.getByRole('button', { name: 'Sign-in redirect' }).click();
    assert.match(await verdict(), /This is a block page.*sign-in/);
    await field(page, 'URL asked for').fill('https://example.com/signin');
    assert.match(await verdict(), /A redirect.*depends on where it leads/);
  });

  test('what cannot be read gets a message, and no verdict', async (t) => {
    const { page, verdict } = await open(t);
    for (const [text, message] of [
      ['curl: (6) Could not resolve host: a.example', /did not get a whole response/],
      ['HTTP/2 200\n\n<p>Half\ncurl: (18) transfer closed', /\(18\)/],
      ['$ curl https://a.example/\n<p>Page</p>', /with -i/],
      ['Connecting to a.example... connected.\n  HTTP/1.1 403 Forbidden', /“Connecting to.*comes before/],
      ['server: cloudflare\n\n<p>Page</p>', /begins with headers/],
    ]) {
      await field(page, 'Body').fill(text);
      assert.match(await problemOf(page, 'Body'), message);
      assert.match(await verdict(), /Fix the marked value/);
    }
  });
});
