import assert from 'node:assert/strict';
import { test } from 'node:test';
import { build } from 'esbuild';
import { createFetch } from 'forbear';
import { CookieJar } from 'tough-cookie';
import { answer, launch, pageFor, serve } from '../cli/support.mjs';
import { ROOT } from '../support/needs.mjs';
import { run } from './rig.mjs';

/** `/set/NAME` sets a cookie as it redirects. Any other path gives back the cookies that it got. */
const site = (t) =>
  serve(t, ({ path, headers }, response) => {
    const name = path.match(/^\/set\/(\w+)/)?.[1];
    const lines = [`${name}=1; Path=/`, 'junk', 'foreign=1; Domain=other.example'];
    if (name) answer(response, 302, '', { location: '/echo', 'set-cookie': lines });
    else answer(response, 200, headers.cookie ?? '');
  });

test('each hop feeds the jar, and each identity has its own', async (t) => {
  const [{ url }, fetch] = [await site(t), createFetch({ cookies: true })];
  const get = async (path, identity, init) => (await fetch(url + path, { forbear: { identity }, ...init })).text();
  assert.deepEqual([await get('/set/a', 'ann'), await get('/set/b', 'bob')], ['a=1', 'b=1']);
  assert.deepEqual([await get('/echo', 'ann'), await get('/echo', 'bob'), await get('/echo')], ['a=1', 'b=1', '']);
  assert.equal(await get('/echo', 'ann', { headers: { cookie: 'own=1; a=0' } }), 'own=1; a=1');
  assert.equal(await get('/echo', 'ann', { credentials: 'omit' }), '');
  assert.equal(await (await fetch(url.replace('127.0.0.1', 'localhost'), { forbear: { identity: 'ann' } })).text(), '');
});

test('a jar that is given is used, and a function is asked once for each identity', async (t) => {
  const [{ url }, jar] = [await site(t), new CookieJar()];
  await jar.setCookie('mine=1', url);
  assert.equal(await (await createFetch({ cookies: jar })(`${url}/set/a`)).text(), 'mine=1; a=1');
  const cookies = t.mock.fn(async () => jar);
  await run(
    ['ann', 'ann', 'bob'].map((identity, at) => ({ url: `${url}/set/c${at}`, identity })),
    { cookies },
  );
  assert.deepEqual(
    cookies.mock.calls.map((call) => call.arguments),
    [['ann'], ['bob']],
  );
  assert.match(await jar.getCookieString(url), /c2=1/);
  assert.throws(() => createFetch({ cookies: 'sid=s3cret' }), /^TypeError: cookies must be true.* not a string$/);
});

test("a jar's text goes as UTF-8, and a server's bytes go back as they came", async (t) => {
  const [host, jar] = [await serve(t, (_, response) => answer(response, 200)), new CookieJar()];
  for (const line of ['city=Łódź', 'bytes=\xe9']) await jar.setCookie(line, host.url);
  assert.equal((await run([host.url], { cookies: jar })).done, 1);
  assert.equal(host.requests[0].headers.cookie, 'city=\xc5\x81\xc3\xb3d\xc5\xba; bytes=\xe9');
});

test("tough-cookie is in no browser's bundle, and is not loaded by those who do not use it", async () => {
  for (const format of ['esm', 'cjs']) {
    const options = { absWorkingDir: ROOT, bundle: true, write: false, metafile: true, logLevel: 'silent' };
    const { metafile } = await build({ ...options, entryPoints: [`dist/${format}/index.js`], platform: 'browser' });
    assert.deepEqual(
      Object.entries(metafile.inputs).filter(([name, { bytes }]) => /tough-cookie|tldts/.test(name) && bytes > 0),
      [],
    );
  }
  const hook = `export const resolve = (name, _, next) => (name === 'tough-cookie' && console.log(name), next(name));`;
  const program = (cookies) => `
    (await import('node:module')).register(${JSON.stringify(`data:text/javascript,${hook}`)});
    const { createFetch } = await import('forbear');
    await createFetch({ cookies: ${cookies}, transport: async () => new Response() })('https://a.test/');
    await new Promise((resolve) => setTimeout(resolve, 100));`;
  const loads = async (cookies) =>
    (await launch(process.execPath, ['--input-type=module', '-e', program(cookies)], { cwd: ROOT })).stdout.trim();
  assert.deepEqual(await Promise.all([loads(false), loads(true)]), ['', 'tough-cookie']);
});

test('headers may be async, is asked before each attempt with the first URL, and gives no hop a dropped secret', async (t) => {
  const other = await serve(t, ({ path, tries }, response) => answer(response, tries < 2 ? 503 : 200, pageFor(path)));
  const first = await serve(t, ({ tries }, response) =>
    tries < 2 ? answer(response, 503) : answer(response, 302, '', { location: `${other.url}/there` }),
  );
  const asked = [];
  const headers = async (url) => ({ authorization: 's3cret', 'x-nonce': `${asked.push(url)}` });
  const { done } = await run([`${first.url}/here`], { headers, retry: { baseMs: 1 } });
  assert.deepEqual([done, asked], [1, Array(4).fill(`${first.url}/here`)]);
  assert.deepEqual(
    [...first.requests, ...other.requests].map(({ headers }) => `${headers['x-nonce']} ${headers.authorization}`),
    ['1 s3cret', '2 s3cret', '3 undefined', '4 undefined'],
  );
  const unquoted = ({ message }) => /^headers must be/.test(message) && !/s3cret/.test(message);
  await assert.rejects(run([first.url], { headers: async () => ({ authorization: 's3cret\n1' }) }), unquoted);
});
