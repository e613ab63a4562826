import assert from 'node:assert/strict';
import { attemptsOf, crawl } from 'forbear';
import { failure, onBoth, statusOf } from '../fetch/rig.mjs';
import { until } from '../support/until.mjs';
import { fileHost, KB } from './file-host.mjs';

const bytesOf = async (response) => Buffer.from(await response.arrayBuffer());
/** One failure that is held against the host, or one attempt that is spent, would end it. */
const STRICT = { retry: { attempts: 1 }, breaker: { failures: 1 }, patienceMs: 0 };
const STREAMED = { readAheadBytes: 10 * KB };

/** What `onPage` read each time it was called, or the message of its error, and the failure if there was one. */
async function crawled(url, options) {
  const [reads, failures] = [[], []];
  const onPage = async (response) => {
    reads.push(await bytesOf(response).catch((error) => error.message));
  };
  await crawl([url], {
    retry: { baseMs: 1 },
    requeue: false,
    onPage,
    onFailure: (each) => failures.push(each),
    ...options,
  });
  return { reads, reason: failures[0]?.reason };
}

onBoth(
  'a file that is cut again and again comes whole, each byte once and at no cost',
  async ({ create, serve, transport }) => {
    for (const more of [{}, STREAMED]) {
      const host = fileHost({ size: 300 * KB, cutAfter: 40 * KB });
      const server = await serve(host);
      const fetch = create({ ...STRICT, ...more });
      const response = await fetch(server.url);
      assert.deepEqual([response.status, response.headers.get('content-length')], [200, `${300 * KB}`]);
      assert.deepEqual(await bytesOf(response), host.file);
      assert.deepEqual(
        host.starts,
        [0, 1, 2, 3, 4, 5, 6, 7].map((n) => n * 40 * KB),
      );
      assert.deepEqual([attemptsOf(response).length, statusOf(fetch, server).failures], [8, 0]);

      assert.deepEqual((await crawled(server.url, { ...STRICT, ...more, transport, concurrency: 1 })).reads, [
        host.file,
      ]);
    }
  },
);

onBoth('a 503 or a silence between two parts loses no bytes', async ({ create, serve }) => {
  for (const more of [{}, STREAMED]) {
    const change = (n, answer) => Object.assign(answer, [{ stalls: true }, { status: 503 }][n]);
    const host = fileHost({ size: 100 * KB, cutAfter: 60 * KB, change });
    const response = await create({ timeouts: { silenceMs: 700 }, ...more })((await serve(host)).url);
    assert.deepEqual([await bytesOf(response), host.starts], [host.file, [0, 60 * KB, 60 * KB]]);
  }
});

const SECOND_ANSWERS = {
  'the file has changed': (answer, host) => Object.assign(host.replace() && answer, { from: 0 }),
  'the file has changed, and If-Range is ignored': (_, host) => host.replace(),
  'Range is ignored': (answer) => Object.assign(answer, { from: 0 }),
  'the range is another': (answer) => Object.assign(answer, { from: 50 * KB }),
  'the range is refused': (answer) => Object.assign(answer, { status: 416 }),
};

for (const [what, second] of Object.entries(SECOND_ANSWERS)) {
  onBoth(`it starts again if ${what}`, async ({ create, serve, transport }) => {
    const start = async () => {
      const change = (n, answer, host) =>
        n === 0 ? Object.assign(answer, { cutAfter: 40 * KB }) : n === 1 && second(answer, host);
      const host = fileHost({ size: 100 * KB, change });
      return [host, (await serve(host)).url];
    };
    let [host, url] = await start();
    assert.deepEqual(await bytesOf(await create()(url)), host.file);
    [host, url] = await start();
    assert.equal((await failure(bytesOf(await create(STREAMED)(url)))).message, 'terminated');
    [host, url] = await start();
    assert.deepEqual((await crawled(url, { ...STREAMED, transport })).reads, ['terminated', host.file]);
  });
}

onBoth('no range is asked for under a weak tag, for a POST, or over the caller’s own', async ({ create, serve }) => {
  for (const [headers, init] of [
    [{ etag: 'W/"1"' }, {}],
    [{}, { method: 'POST', forbear: { idempotent: true } }],
    [{}, { headers: { range: 'bytes=0-' } }],
  ]) {
    const change = (n, answer) => Object.assign(answer, { headers }, n === 0 && { cutAfter: 40 * KB });
    const server = await serve(fileHost({ size: 100 * KB, change }));
    await bytesOf(await create()(server.url, init));
    assert.deepEqual(
      server.requests.map(({ headers }) => headers['if-range']),
      [undefined, undefined],
    );
  }
});

onBoth('a download that gets nowhere uses up its attempts', async ({ serve, transport }) => {
  for (const [options, most] of [
    [{ cutAfter: 10 }, 3],
    [{ cutAfter: 40 * KB, change: (_, answer, host) => Object.assign(host.replace() && answer, { from: 0 }) }, 4],
    [{ cutAfter: 40 * KB, change: (_, answer) => Object.assign(answer, answer.from && { from: 1 }) }, 7],
  ]) {
    for (const more of [{}, { readAheadBytes: 5 }]) {
      const host = fileHost({ size: 100 * KB, ...options });
      const { reason } = await crawled((await serve(host)).url, {
        transport,
        retry: { attempts: 3, baseMs: 1 },
        ...more,
      });
      assert.equal(reason, 'attempts_spent');
      assert.ok(host.starts.length <= most, `${host.starts}`);
    }
  }
});

onBoth('a reader that stops while the rest is awaited ends the job', async ({ create, serve }) => {
  const busy = { status: 503, headers: { 'retry-after': 60 } };
  for (const how of ['cancel', 'abort']) {
    const host = fileHost({
      size: 100 * KB,
      cutAfter: 20 * KB,
      change: (n, answer) => Object.assign(answer, n && busy),
    });
    const [fetch, controller] = [create(STREAMED), new AbortController()];
    const reader = (await fetch((await serve(host)).url, { signal: controller.signal })).body.getReader();
    const reading = (async () => {
      while (!(await reader.read()).done);
    })();
    await until(() => fetch.events.some(({ type }) => type === 'host_paused'));
    if (how === 'cancel') await Promise.all([reader.cancel(), reading]);
    else assert.equal(await failure(controller.abort('enough') ?? reading), 'enough');
    assert.equal(host.starts.length, 2);
  }
});

onBoth('guard.maxBodyBytes counts all the parts', async ({ create, serve }) => {
  for (const more of [{}, STREAMED]) {
    const { url } = await serve(fileHost({ size: 300 * KB, cutAfter: 40 * KB }));
    const call = create({ guard: { maxBodyBytes: 100 * KB }, ...more })(url);
    assert.equal((await failure(call.then(bytesOf))).reason, 'body_too_large');
  }
});

onBoth(
  'a crawl completes a part that nobody asked for, or fails it; a call gets it',
  async ({ create, serve, transport }) => {
    const inParts = (more) =>
      fileHost({
        size: 100 * KB,
        change: (_, answer) => Object.assign(answer, { to: Math.min(answer.from + 30 * KB, 100 * KB) }, more),
      });
    const host = inParts();
    const { url } = await serve(host);
    assert.deepEqual((await crawled(url, { transport })).reads, [host.file]);
    assert.equal((await create()(url)).status, 206);
    for (const more of [{ headers: { etag: 'W/"1"' } }, { from: 5 }, { headers: { 'content-range': 'bytes' } }]) {
      const ended = await crawled((await serve(inParts(more))).url, { transport });
      assert.deepEqual(ended, { reads: [], reason: 'partial_content' });
    }
  },
);

onBoth(
  'in a crawl, a 3xx that leads nowhere is no page unless it was asked for',
  async ({ create, serve, transport }) => {
    for (const [status, headers, reason] of [
      [301, {}, 'bad_redirect'],
      [300, {}, 'bad_redirect'],
      [304, {}, 'bad_response'],
      [304, { 'If-Modified-Since': new Date(0).toUTCString() }, undefined],
    ]) {
      const { url } = await serve(status);
      assert.equal((await crawled(url, { transport, headers })).reason, reason);
      assert.equal((await create()(url)).status, status);
    }
  },
);
