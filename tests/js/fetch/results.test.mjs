// What a call ends with, and what it tells on the way.
import assert from 'node:assert/strict';
import { attemptsOf, BlockedError, InvalidContentError } from 'forbear';
import { BLOCK_PAGE, blockPage, eventsOf, failure, onBoth, redirect, reply, reset, silence, statusOf } from './rig.mjs';

const POST = { method: 'POST', body: 'order' };

onBoth('a 404 resolves at once to a real Response, whose clones are too', async ({ create, serve }) => {
  const server = await serve(redirect('/gone'), reply(404, { 'set-cookie': ['a=1', 'b=2'] }, 'nothing'));
  const response = await create()(server.url);
  for (const each of [response.clone().clone(), response]) {
    assert.ok(each instanceof Response);
    assert.deepEqual(
      [
        each.status,
        each.statusText,
        each.ok,
        each.url,
        each.redirected,
        each.headers.getSetCookie(),
        await each.text(),
      ],
      [404, 'Not Found', false, `${server.url}gone`, true, ['a=1', 'b=2'], 'nothing'],
    );
  }
  assert.equal(server.requests.length, 2);
});

onBoth('the last 503 resolves, with its body and its history', async ({ create, serve }) => {
  const server = await serve(500, 502, reply(503, {}, 'the last'));
  const fetch = create({ retry: { attempts: 3 } });
  const response = await fetch(new URL(server.url));
  assert.deepEqual([response.status, response.redirected, await response.text()], [503, false, 'the last']);
  assert.deepEqual(attemptsOf(response), eventsOf(fetch, 'attempt'));
  assert.deepEqual(
    attemptsOf(response).map(({ url, attempt, status, action, reason }) => [url, attempt, status, action, reason]),
    [
      [server.url, 1, 500, 'wait', 'server_error'],
      [server.url, 2, 502, 'wait', 'server_error'],
      [server.url, 3, 503, 'dead_letter', 'attempts_spent'],
    ],
  );
  assert.ok(attemptsOf(response).every(({ latencyMs }) => latencyMs >= 0));
  assert.deepEqual(JSON.parse(JSON.stringify(fetch.events)), fetch.events);
});

onBoth('a network fault rejects with the very error that the transport threw', async ({ create, serve, transport }) => {
  const server = await serve(200);
  await server.close();
  const thrown = [];
  const watched = (url, init) =>
    (transport ?? fetch)(url, init).catch((error) => {
      thrown.push(error);
      throw error;
    });
  const error = await failure(create({ transport: watched, retry: { attempts: 3 } })(server.url));
  assert.equal(error, thrown[2]);
  assert.equal(error.cause.code, 'ECONNREFUSED');
  assert.deepEqual(
    attemptsOf(error).map(({ fault, phase }) => `${fault} ${phase}`),
    Array(3).fill('connect_failed connect'),
  );
});

onBoth('a 403 challenge resolves, and pauses the host', async ({ create, serve }) => {
  const server = await serve(blockPage(403, { 'cf-mitigated': 'challenge' }));
  const fetch = create({ patienceMs: 0 });
  const response = await fetch(server.url);
  assert.deepEqual([response.status, await response.text()], [403, BLOCK_PAGE]);
  assert.equal(statusOf(fetch, server).paused, 'blocked');
});

onBoth('a block page with status 200 rejects, unless blocks are off', async ({ create, serve }) => {
  const server = await serve(blockPage());
  const fetch = create({ patienceMs: 0, expect: () => false });
  const error = await failure(fetch(server.url));
  assert.ok(error instanceof BlockedError);
  assert.deepEqual([error.name, error.reason, await error.response.text()], ['BlockedError', 'blocked', BLOCK_PAGE]);
  assert.deepEqual(
    fetch.events.map(({ type }) => type),
    ['attempt', 'soft_block', 'host_paused'],
  );
  assert.equal((await create({ block: false })(server.url)).status, 200);
});

onBoth('a block that lifts within patience is waited out', async ({ create, serve }) => {
  const server = await serve(blockPage(), reply(200, {}, 'the page'));
  assert.equal(await (await create({ block: { pauseMs: 300 } })(server.url)).text(), 'the page');
  assert.ok(server.requests[1].at - server.requests[0].at >= 300);
});

onBoth('expect may read the body, and the caller still gets all of it', async ({ create, serve }) => {
  const items = Array(50_000).fill('item');
  const server = await serve(reply(200, {}, JSON.stringify(items)));
  for (const readAheadBytes of [undefined, 10]) {
    for (const expect of [async (response) => (await response.json()).length > 2, () => {}]) {
      assert.deepEqual(await (await create({ expect, readAheadBytes })(server.url)).json(), items);
    }
  }
});

onBoth('a failed expect gives up, counts for alerts, and runs on 2xx only', async ({ create, serve }) => {
  const server = await serve(404, 200);
  const fetch = create({ expect: () => 'no items' });
  assert.equal((await fetch(server.url)).status, 404);
  const error = await failure(fetch(server.url));
  assert.ok(error instanceof InvalidContentError);
  assert.equal(error.message, `${server.url} failed its check: no items`);
  assert.deepEqual([error.reason, await error.response.text()], ['invalid_content', 'status 200']);
  assert.deepEqual([attemptsOf(error)[0].action, server.requests.length], ['give_up', 2]);
  assert.ok(statusOf(fetch, server).ratios.invalidContent > 0);
  assert.equal((await fetch(server.url, { forbear: { expect: () => true } })).status, 200);
});

onBoth('a POST that may have gone through is not sent again', async ({ create, serve }) => {
  for (const answer of [503, reset, silence]) {
    const server = await serve(answer, 200);
    const result = await create({ timeouts: { totalMs: 1500 } })(server.url, POST).catch((error) => error);
    assert.deepEqual([attemptsOf(result)[0].reason, server.requests.length], ['outcome_unknown', 1]);
  }
});

onBoth('a POST is sent again where that is safe', async ({ create, serve }) => {
  for (const [answer, forbear, requests] of [
    [429, {}, 2],
    [503, { idempotent: true }, 2],
    [reset, { tookEffect: async () => false }, 2],
    [503, { tookEffect: () => true }, 1],
    [503, { tookEffect: () => undefined }, 1],
  ]) {
    const server = await serve(answer, 200);
    await create()(server.url, { ...POST, forbear });
    assert.equal(server.requests.length, requests);
  }
  const down = await serve(200);
  await down.close();
  assert.equal(attemptsOf(await failure(create({ retry: { attempts: 2 } })(down.url, POST))).length, 2);
});

onBoth('tookEffect cannot outrun the attempts, or the backoff', async ({ create, serve }) => {
  const server = await serve(503);
  const fetch = create({ retry: { attempts: 3, baseMs: 200, factor: 1, jitter: 0 } });
  const response = await fetch(server.url, { ...POST, forbear: { tookEffect: () => false } });
  assert.deepEqual([response.status, server.requests.length], [503, 3]);
  assert.ok(server.requests[2].at - server.requests[0].at >= 398);
});

onBoth("the caller's own mistake is given back at once, and the host is not blamed", async ({ create, serve }) => {
  const [server, fetch] = [await serve(200), create()];
  for (const [input, init] of [
    ['not a URL'],
    [undefined],
    ['ftp://127.0.0.1/'],
    [server.url, { headers: { 'bad name': 'x' } }],
    [server.url, { method: 'BAD METHOD' }],
    [server.url, { method: 'PUT', body: Symbol('body') }],
    [server.url, { method: {} }],
    [server.url, { body: 'with a GET' }],
    [server.url, { signal: 'soon' }],
  ]) {
    const error = await failure(fetch(input, init));
    assert.ok(error instanceof TypeError, error.stack);
    assert.ok(attemptsOf(error).length <= 1);
  }
  assert.deepEqual([server.requests.length, statusOf(fetch, server).failures], [0, 0]);
  assert.equal((await fetch(server.url)).status, 200);
});
