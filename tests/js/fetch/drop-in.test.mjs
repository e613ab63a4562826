import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { deflateSync, gzipSync } from 'node:zlib';
import { attemptsOf, crawl } from 'forbear';
import { failure, onBoth, redirect, reply, statusOf } from './rig.mjs';

const hash = (algorithm, text, form = 'base64') => `${algorithm}-${createHash(algorithm).update(text).digest(form)}`;
const setting = (cookies, location = '/') => reply(302, { location, 'set-cookie': cookies });

onBoth('integrity is held against the last response alone, by its strongest digest', async ({ create, serve }) => {
  for (const [integrity, holds] of [
    [hash('sha256', 'page'), true],
    [`${hash('sha384', 'other')} ${hash('sha384', 'page', 'base64url')}?x`, true],
    [hash('md5', 'other'), true],
    [hash('sha256', 'other'), false],
    [`${hash('sha256', 'page')} ${hash('sha512', 'other')}`, false],
  ]) {
    const [fetch, server] = [create(), await serve(redirect('/next'), 503, reply(200, {}, 'page'))];
    const call = fetch(new Request(server.url, { integrity }));
    if (holds) assert.equal(await (await call).text(), 'page');
    else assert.equal((await failure(call)).cause.message, 'integrity mismatch');
    assert.deepEqual([server.requests.length, statusOf(fetch, server).failures], [3, 0]);
  }
});

onBoth('a dispatcher is used or refused, and never gone around', async ({ create, serve, isNode }) => {
  const server = await serve(200);
  const dispatcher = {
    dispatch() {
      throw new TypeError('closed');
    },
  };
  const error = await failure(create()(server.url, { dispatcher }));
  assert.match((error.cause ?? error).message, isNode ? /cannot use a dispatcher/ : /closed/);
  assert.equal(server.requests.length, 0);
});

onBoth('a 407 is the proxy’s doing', async ({ create, serve }) => {
  const [fetch, server] = [create(), await serve(407)];
  const last = attemptsOf(await fetch(server.url).catch((error) => error)).at(-1);
  assert.deepEqual([last.cause ?? last.reason, statusOf(fetch, server).failures], ['proxy_failed', 0]);
});

onBoth(
  'header names go out as they were written, past a redirect and from a crawl',
  async ({ create, serve, transport }) => {
    const names = [];
    const note = (response) => {
      names.push(
        response.req.rawHeaders
          .filter((name) => /^(x-app|soapaction)$/i.test(name))
          .sort()
          .join(),
      );
      response.end();
    };
    const { url } = await serve(redirect('/next'), note);
    await create()(url, { headers: [['X-APP', '1']] });
    await crawl([{ url, headers: { SOAPAction: 'a' } }], { transport, headers: { 'X-App': '1' } });
    assert.deepEqual(names, ['X-APP', 'SOAPAction,X-App']);
  },
);

onBoth('cookies go along one chain of hops, and no further', async ({ create, serve }) => {
  const server = await serve(setting(['a=new', 'b=2']), 503, setting(['b=; Max-Age=0', 'c=3; Path=/other']), 200);
  const fetch = create();
  await fetch(server.url, { headers: { cookie: 'a=old; own=1' } });
  await fetch(server.url);
  assert.deepEqual(
    server.requests.map(({ headers }) => headers.cookie),
    ['a=old; own=1', 'own=1; a=new; b=2', 'own=1; a=new; b=2', 'own=1; a=new', undefined],
  );
  const refused = await serve(setting('a=1'), 200);
  await fetch(refused.url, { credentials: 'omit' });
  assert.equal(refused.requests[1].headers.cookie, undefined);
});

onBoth('a gzip layer that fetch would leave on comes off', async ({ create, serve }) => {
  for (const headers of [{ 'content-encoding': 'gzip, utf-8' }, { 'transfer-encoding': 'gzip, chunked' }]) {
    const { url } = await serve(reply(200, headers, gzipSync('page')));
    assert.equal(await (await create()(url)).text(), 'page');
  }
});

onBoth('another compression that fetch would leave on never passes as the text', async ({ create, serve, isNode }) => {
  const page = Array.from({ length: 500 }, (_, n) => n * n).join();
  const { url } = await serve(reply(200, { 'content-encoding': 'deflate, utf-8' }, deflateSync(page)));
  if (isNode) assert.equal(await (await create()(url)).text(), page);
  else assert.equal(attemptsOf(await failure(create()(url)))[0].reason, 'bad_response');
});

onBoth(
  'a stray word beside gzip hides no second layer, and makes no outage of a flawed one',
  async ({ create, serve }) => {
    const twice = await serve(reply(200, { 'content-encoding': 'gzip, gzip, binary' }, gzipSync(gzipSync('page'))));
    assert.equal(await (await create()(twice.url)).text(), 'page');
    const flawed = Buffer.concat([gzipSync('page').subarray(0, -8), Buffer.alloc(8, 1)]);
    const { url } = await serve(reply(200, { 'content-encoding': 'gzip, utf-8' }, flawed));
    const reasons = attemptsOf(await failure(create()(url))).map(({ reason }) => reason);
    assert.deepEqual(reasons, ['bad_response']);
  },
);

onBoth('a class that a server has put in the place of Response is not used', async ({ create, serve }) => {
  const [Own, server] = [Response, await serve(reply(200, {}, 'page'))];
  globalThis.Response = class extends Own {
    constructor(body, init) {
      super(body, { headers: { 'content-type': 'text/x-added' }, ...init });
    }
  };
  try {
    const response = await create()(server.url, { method: 'PUT', body: new Uint8Array(3) });
    assert.equal(Object.getPrototypeOf(response), Own.prototype);
    assert.equal(await response.clone().text(), 'page');
    assert.equal(server.requests[0].headers['content-type'], undefined);
  } finally {
    globalThis.Response = Own;
  }
});
