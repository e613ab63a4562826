import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { describe, test } from 'node:test';
import { inspect } from 'node:util';
import { client, sayFile, textOf } from './client.mjs';
import { A, blackHole, closedPort, NAME, raw, resolving, skip, web } from './rig.mjs';

/** A proxy that reaches only the one server. `seen` has each request's method, target and credentials. */
async function proxyTo(t, { port }, options) {
  const seen = [];
  const note = ({ method, url, headers }) => seen.push([method, url, headers['proxy-authorization']]);
  const forward = async (request, response) => {
    note(request);
    const [answer] = await once(http.get({ host: A, port, agent: false }), 'response');
    answer.pipe(response);
  };
  const proxy = await web(t, forward, options);
  proxy.server.on('connect', (request, socket) => {
    note(request);
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
    const onward = net.connect(port, A).on('error', () => socket.destroy());
    socket
      .on('error', () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  return { seen, url: proxy.url.replace(NAME, 'me:s%40cret@proxy.test') };
}

const CREDENTIALS = `Basic ${btoa('me:s@cret')}`;

describe('proxies', { skip, concurrency: 4 }, () => {
  for (const secureProxy of [false, true]) {
    test(`an ${secureProxy ? 'https' : 'http'} proxy forwards HTTP and tunnels HTTPS, and resolves the name itself`, async (t) => {
      for (const secure of [false, true]) {
        const site = await web(t, sayFile, { secure });
        const proxy = await proxyTo(t, site, { secure: secureProxy });
        const names = [];
        const lookup = (name, ...rest) => names.push(name) && resolving(A)(name, ...rest);
        const fetch = client({ proxy: proxy.url, lookup, timeouts: {} });
        assert.deepEqual([await textOf(fetch(site.url)), await textOf(fetch(site.url))], ['file', 'file']);
        const expected = secure
          ? [['CONNECT', `${NAME}:${site.port}`, CREDENTIALS]]
          : Array(2).fill(['GET', site.url, CREDENTIALS]);
        assert.deepEqual([proxy.seen, names], [expected, ['proxy.test']]);
        assert.equal(site.requests[0].headers['proxy-authorization'], undefined);
      }
    });
  }

  test('each identity goes through its own proxy, or none', async (t) => {
    const site = await web(t, sayFile);
    const proxies = { one: await proxyTo(t, site), two: await proxyTo(t, site) };
    const fetch = client({ proxy: (identity) => proxies[identity]?.url, timeouts: {} });
    for (const identity of ['one', 'two', undefined, 'two']) await textOf(fetch(site.url, { forbear: { identity } }));
    assert.deepEqual([proxies.one.seen.length, proxies.two.seen.length, site.requests.length], [1, 2, 4]);
  });

  const answering = (status) => (t) =>
    raw(t, (socket) => socket.end(`HTTP/1.1 ${status} No\r\ncontent-length: 0\r\n\r\n`));
  for (const [what, scheme, start] of [
    ['is down', 'http', closedPort],
    ['drops connections', 'http', blackHole],
    ['wants a password', 'http', answering(407)],
    ['wants a password for a tunnel', 'https', answering(407)],
    ['refuses a tunnel', 'https', answering(503)],
    ['hangs up', 'https', (t) => raw(t, (socket) => socket.destroy())],
    ['says nothing', 'https', raw],
  ]) {
    test(`a proxy that ${what} is not held against the host`, async (t) => {
      const broken = `http://me:secret@${A}:${(await start(t)).port}`;
      const site = await web(t, sayFile, { secure: scheme === 'https' });
      const fetch = client({
        proxy: (identity) => identity && broken,
        breaker: { failures: 1, openMs: 60_000 },
        patienceMs: 0,
      });
      const error = await fetch(site.url, { method: 'POST', forbear: { identity: 'broken' } }).catch(
        (thrown) => thrown,
      );
      assert.deepEqual(
        fetch.attempts.map(({ fault }) => fault),
        ['proxy_failed', 'proxy_failed'],
      );
      assert.match(inspect(error), /the proxy 127\.0\.0\.2:\d+ (failed|did not answer)/);
      assert.doesNotMatch(inspect(error, { depth: 9 }), /secret/);
      assert.equal(await textOf(fetch(site.url)), 'file');
    });
  }
});
