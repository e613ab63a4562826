import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { getEventListeners } from 'node:events';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createFetch } from 'forbear';
import { ROOT } from '../support/needs.mjs';
import { until } from '../support/until.mjs';
import { drip, eventsOf, failure, onBoth, reply, reset, silence, stall, statusOf } from './rig.mjs';

const REASON = new Error('the caller has had enough');

/** Runs a script in a process of its own, with `url` and `transport` defined. It fails if that does not exit. */
function inProcess({ isNode }, { url }, script) {
  const start = `import { createFetch } from 'forbear'; import { nodeTransport } from 'forbear/node';
    const url = '${url}', transport = ${isNode ? 'nodeTransport()' : undefined};`;
  const args = ['--expose-gc', '--input-type=module', '--eval', start + script];
  return promisify(execFile)(process.execPath, args, { cwd: ROOT, timeout: 60_000 });
}

async function assertAborted(call, fetch, server, { sent, failures }) {
  assert.equal(await failure(call), REASON);
  await sleep(100);
  assert.equal(server.requests.length, sent);
  const status = statusOf(fetch, server);
  assert.deepEqual([status.inFlight, status.failures], [0, failures]);
}

onBoth('a signal that is already aborted sends nothing', async ({ create, serve }) => {
  const [server, fetch, signal] = [await serve(200), create(), AbortSignal.abort(REASON)];
  await assertAborted(fetch(server.url, { signal }), fetch, server, { sent: 0, failures: 0 });
  await assertAborted(fetch(new Request(server.url, { signal })), fetch, server, { sent: 0, failures: 0 });
});

onBoth('an abort in flight closes the connection, and the host is not blamed', async ({ create, serve }) => {
  for (const [answer, deadlineMs] of [[silence], [stall()], [stall(500)], [silence, 60_000]]) {
    const controller = new AbortController();
    const server = await serve((response) => {
      answer(response);
      setTimeout(() => controller.abort(REASON), 20);
    });
    const fetch = create({ deadlineMs });
    await assertAborted(fetch(server.url, controller), fetch, server, { sent: 1, failures: 0 });
    await server.requests[0].closed;
  }
});

onBoth('an abort during a wait, or in the queue, sends nothing more', async ({ create, serve }) => {
  const [server, fetch, controller] = [
    await serve(reply(429, { 'retry-after': '60' })),
    create(),
    new AbortController(),
  ];
  const waiting = failure(fetch(server.url, controller));
  await until(() => fetch.events.length > 0);
  const queued = fetch(server.url, controller);
  await sleep(10);
  controller.abort(REASON);
  await assertAborted(queued, fetch, server, { sent: 1, failures: 0 });
  assert.equal(await waiting, REASON);
});

onBoth('an abort at any tick around a retry with no delay rejects once', async ({ create, serve }) => {
  for (let ticks = 0; ticks < 12; ticks++) {
    const [server, controller] = [await serve(reset, silence), new AbortController()];
    const onEvent = async () => {
      for (let i = 0; i < ticks; i++) await null;
      controller.abort(REASON);
    };
    const fetch = create({ onEvent });
    await assertAborted(fetch(server.url, controller), fetch, server, { sent: 1, failures: 1 });
  }
});

onBoth('an abort in a hook rejects, even if the hook never returns', async ({ create, serve }) => {
  for (const [hook, status, failures] of [
    ['expect', 200, 0],
    ['tookEffect', 503, 1],
  ]) {
    const [server, fetch, controller] = [await serve(status), create(), new AbortController()];
    const forbear = { [hook]: () => new Promise(() => controller.abort(REASON)) };
    const call = fetch(server.url, { method: 'POST', signal: controller.signal, forbear });
    await assertAborted(call, fetch, server, { sent: 1, failures });
  }
});

onBoth("an abort while a Request's body is being read rejects", async ({ create, serve }) => {
  const [server, fetch, controller] = [await serve(200), create(), new AbortController()];
  const call = fetch(
    new Request(server.url, { method: 'PUT', body: new ReadableStream(), duplex: 'half' }),
    controller,
  );
  controller.abort(REASON);
  await assertAborted(call, fetch, server, { sent: 0, failures: 0 });
});

onBoth('an abort errors a body that is streaming', async ({ create, serve }) => {
  for (const deadlineMs of [undefined, 60_000]) {
    const [server, controller] = [await serve(drip(10, 'data')), new AbortController()];
    const text = (await create({ readAheadBytes: 0, deadlineMs })(server.url, controller)).text();
    controller.abort(REASON);
    assert.equal(await failure(text), REASON);
    await server.requests[0].closed;
  }
});

onBoth('no listener is left on a signal, however the calls end', async ({ create, serve }) => {
  const { signal } = new AbortController();
  for (const options of [{}, { deadlineMs: 60_000, expect: () => true }, { readAheadBytes: 0 }]) {
    const server = await serve(503, reset, 404, reply(302, { location: '/' }), 204, 200);
    const fetch = create(options);
    await Promise.all(Array.from({ length: 20 }, async () => (await fetch(server.url, { signal })).text()));
    assert.equal(getEventListeners(signal, 'abort').length, 0);
  }
});

test('one signal serves 10,000 calls with one listener, and none after', async () => {
  const { signal } = new AbortController();
  let most = 0;
  const transport = async () => {
    most = Math.max(most, getEventListeners(signal, 'abort').length);
    return new Response(null);
  };
  const fetch = createFetch({ transport, pace: { learn: false } });
  await Promise.all(Array.from({ length: 10_000 }, () => fetch('https://example.com/', { signal })));
  assert.deepEqual([most, getEventListeners(signal, 'abort').length], [1, 0]);
});

onBoth('a script exits while its host is paused, with one line of warning', async (rig) => {
  const server = await rig.serve(200, reply(429, { 'retry-after': '120' }));
  const script = `const fetch = createFetch({ transport, retry: { attempts: 1 }, deadlineMs: 600_000 });
    await fetch(url);
    await fetch(url);
    await fetch(url, { signal: AbortSignal.timeout(50) }).catch(() => {});`;
  const output = await inProcess(rig, server, script);
  assert.deepEqual(
    { ...output },
    { stdout: '', stderr: `forbear: ${server.host} is paused for 120 s (server_wait)\n` },
  );
});

onBoth('a streamed response that is dropped unread gives up its connection', async (rig) => {
  let isClosed = false;
  const endless = (response) => drip(10, 'data')(response.on('close', () => (isClosed = true)));
  const server = await rig.serve(endless, (response) => response.end(String(isClosed)));
  const script = `const fetch = createFetch({ transport, readAheadBytes: 0 });
    await fetch(url).then(() => {});
    do gc(); while ((await (await fetch(url)).text()) === 'false');`;
  await inProcess(rig, server, script);
  assert.ok(isClosed);
});

onBoth('one that is still being read keeps it, however it is held', async (rig) => {
  const server = await rig.serve(reply(200, {}, Buffer.alloc(1 << 20)));
  const script = `const fetch = createFetch({ transport, readAheadBytes: 0 });
    const chunks = await fetch(url).then((response) => response.clone().body.pipeThrough(new TransformStream()));
    let size = 0;
    for await (const chunk of chunks) {
      size += chunk.length;
      await new Promise((resolve) => setTimeout(resolve, 5, gc()));
    }
    console.log(size);`;
  assert.equal(Number((await inProcess(rig, server, script)).stdout), 1 << 20);
});

onBoth('a listener that throws is logged once, and changes nothing', async ({ create, serve, isNode }) => {
  const server = await serve(503, 200);
  const script = `for (const onEvent of [() => null.x, async () => null.x]) {
      const fetch = createFetch({ transport, onEvent, pace: { concurrency: 1 }, retry: { baseMs: 1 } });
      for (const response of await Promise.all([fetch(url), fetch(url)])) console.log(response.status);
    }`;
  const { stdout, stderr } = await inProcess({ isNode }, server, script);
  assert.equal(stdout, '200\n'.repeat(4));
  assert.equal(stderr.match(/onEvent threw/g).length, 2);
  assert.equal((await create()(server.url)).status, 200);
});

onBoth("a hook's error is not taken for a network fault, and leaks no slot", async ({ create, serve }) => {
  const server = await serve(200, 503, 200);
  const fetch = create({ pace: { concurrency: 1 } });
  const lookalike = Object.assign(new Error('read ECONNRESET'), { code: 'ECONNRESET', syscall: 'read' });
  const hook = () => Promise.reject(lookalike);
  assert.equal((await failure(fetch(server.url, { forbear: { expect: hook } }))).cause, lookalike);
  assert.equal(statusOf(fetch, server).failures, 0);
  assert.equal(await failure(fetch(server.url, { method: 'POST', forbear: { tookEffect: hook } })), lookalike);
  assert.equal((await fetch(server.url)).status, 200);
  assert.equal(eventsOf(fetch, 'attempt').length, 3);
});
