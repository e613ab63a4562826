import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { attemptsOf, BlockedError, GuardError } from 'forbear';
import { blockPage, eventsOf, failure, onBoth, redirect, reply, statusOf } from './rig.mjs';

const linesOf = ({ requests }) => requests.map(({ method, path, body }) => `${method} ${path} ${body}`.trim());

onBoth('each hop is admitted under its own host, and costs no attempt', async ({ create, serve }) => {
  const b = await serve(reply(429, { 'retry-after': '1' }), 200);
  const a = await serve(redirect(`${b.url}there#part`));
  const fetch = create({ retry: { attempts: 2 } });
  const response = await fetch(a.url);
  assert.deepEqual([response.status, response.url, response.redirected], [200, `${b.url}there`, true]);
  assert.deepEqual(
    attemptsOf(response).map(({ host, action, attempt }) => [host, action, attempt]),
    [
      [a.host, 'follow', 1],
      [b.host, 'wait', 1],
      [b.host, 'accept', 2],
    ],
  );
  assert.deepEqual(
    eventsOf(fetch, 'host_paused').map(({ host }) => host),
    [b.host],
  );
});

onBoth('a redirect to a host that is unavailable is the last outcome', async ({ create, serve }) => {
  const b = await serve(reply(429, { 'retry-after': '3600' }));
  const a = await serve(redirect(b.url));
  const fetch = create();
  await fetch(b.url);
  const response = await fetch(a.url);
  assert.deepEqual([response.status, response.headers.get('location')], [302, b.url]);
  assert.equal(b.requests.length, 1);
});

onBoth('secrets are dropped for good at another origin, and reach no log', async ({ create, serve }) => {
  const b = await serve((response) => redirect(`${a.url}back`)(response));
  const a = await serve(redirect('/same'), redirect(b.url), reply(404, { 'set-cookie': 'id=hush' }));
  const secrets = { authorization: 'hush', cookie: 'hush', 'proxy-authorization': 'hush', 'x-api-key': 'hush' };
  const fetch = create({ guard: { secretHeaders: ['X-Api-Key'] } });
  const response = await fetch(a.url, { headers: { ...secrets, 'x-plain': 'kept' } });
  const [first, same, back] = a.requests;
  const count = ({ headers }) => [Object.keys(secrets).filter((name) => name in headers).length, headers['x-plain']];
  assert.deepEqual([first, same, b.requests[0], back].map(count), [
    [4, 'kept'],
    [4, 'kept'],
    [0, 'kept'],
    [0, 'kept'],
  ]);
  assert.doesNotMatch(JSON.stringify([fetch.events, attemptsOf(response), fetch.engine.snapshot(Date.now())]), /hush/);
});

onBoth('a password in a URL becomes a header, and reaches no log', async ({ create, serve }) => {
  const b = await serve(200);
  const a = await serve(redirect(`http://ann:hush@${b.host}/`));
  const fetch = create();
  const response = await fetch(`http://ann:hush%21@${a.host}/`);
  assert.equal(a.requests[0].headers.authorization, `Basic ${btoa('ann:hush!')}`);
  assert.equal(b.requests[0].headers.authorization, undefined);
  assert.doesNotMatch(inspect([response.url, fetch.events], { depth: 9 }), /hush/);
});

onBoth('after POST and 303 the GET is retried, never the POST', async ({ create, serve }) => {
  for (const body of ['order', new Blob(['order']).stream()]) {
    const server = await serve(redirect('/receipt', 303), 503, 200);
    const init = { method: 'POST', body, duplex: 'half', headers: { 'content-type': 'text/plain' } };
    assert.equal((await create()(server.url, init)).status, 200);
    assert.deepEqual(linesOf(server), ['POST / order', 'GET /receipt', 'GET /receipt']);
    assert.equal(server.requests[1].headers['content-type'], undefined);
  }
});

onBoth('a GET that is redirected to a block page starts over, and a POST does not', async ({ create, serve }) => {
  for (const [init, lines] of [
    [{}, ['GET /', 'GET /sorry', 'GET /']],
    [{ method: 'POST', body: 'order' }, ['POST / order', 'GET /sorry', 'GET /sorry']],
  ]) {
    const server = await serve(redirect('/sorry'), blockPage(), 200);
    assert.equal((await create({ block: { pauseMs: 50 } })(server.url, init)).status, 200);
    assert.deepEqual(linesOf(server), lines);
  }
});

onBoth('methods and bodies change as in fetch', async ({ create, serve }) => {
  for (const status of [301, 302, 303, 307, 308]) {
    for (const init of [{ method: 'POST', body: 'a' }, { method: 'PUT', body: 'a' }, { method: 'HEAD' }]) {
      const [ours, theirs] = await Promise.all([0, 1].map(() => serve(redirect('/next', status), 200)));
      await Promise.all([create()(ours.url, init), fetch(theirs.url, init)]);
      assert.deepEqual(linesOf(ours), linesOf(theirs));
    }
  }
});

onBoth('a Location in raw UTF-8 is followed as in fetch', async ({ create, serve }) => {
  const raw = (response) =>
    response.socket.end('HTTP/1.1 302 Found\r\nlocation: /café?q=é\r\ncontent-length: 0\r\n\r\n');
  const server = await serve(raw, 200);
  assert.equal((await create()(server.url)).url, `${server.url}caf%C3%A9?q=%C3%A9`);
});

onBoth('a redirect to a sign-in page is a block', async ({ create, serve }) => {
  const server = await serve(redirect('/login?next=%2Fprices'), 200);
  const fetch = create();
  const error = await failure(fetch(`${server.url}prices`));
  assert.ok(error instanceof BlockedError);
  assert.deepEqual([error.reason, error.block.kind, error.response.status], ['login_required', 'login', 302]);
  assert.equal(eventsOf(fetch, 'soft_block').length, 1);
  assert.equal(statusOf(fetch, server).paused, null);
});

onBoth('asking for the sign-in page, or for a page about signing in, is not', async ({ create, serve }) => {
  for (const [from, to] of [
    ['login', '/login/'],
    ['post/7', '/blog/login-tips'],
  ]) {
    const server = await serve(redirect(to), 200);
    assert.equal((await create()(server.url + from)).status, 200);
  }
});

onBoth('a loop, or a target that is not HTTP, rejects as in fetch', async ({ create, serve }) => {
  for (const [location, reason, requests] of [
    ['/', 'too_many_redirects', 4],
    ['ftp://example.com/', 'bad_redirect', 1],
    ['http://[', 'bad_redirect', 1],
  ]) {
    const server = await serve(redirect(location));
    const error = await failure(create({ guard: { maxRedirects: 3 } })(server.url));
    assert.ok(error instanceof GuardError && error instanceof TypeError);
    assert.deepEqual([error.reason, server.requests.length], [reason, requests]);
  }
});

onBoth('the redirect modes work as in fetch', async ({ create, serve }) => {
  for (const location of ['/next', '/login', 'ftp://example.com/']) {
    const server = await serve(redirect(location));
    const response = await create()(server.url, { redirect: 'manual' });
    assert.deepEqual([response.status, response.redirected, await response.text()], [302, false, 'status 302']);
    assert.equal(server.requests.length, 1);
  }
  const server = await serve(redirect('/next'));
  await assert.rejects(create()(server.url, { redirect: 'error' }), TypeError);
  await assert.rejects(create()(new Request(server.url, { redirect: 'error' })), TypeError);
  assert.equal((await create()((await serve(302)).url)).status, 302);
});
