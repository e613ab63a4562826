import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { createFetch } from 'forbear';
import { folderStore, nodeTransport } from 'forbear/node';
import { replay } from 'forbear/testing';
import { answer, everythingIn, pageFor, serve } from '../cli/support.mjs';
import { certificates, skip, web } from '../node-transport/rig.mjs';
import { scratch } from '../support/scratch.mjs';
import { BLAME, pages, proxy, run, shop } from './rig.mjs';

const site = (t) => serve(t, ({ path }, response) => answer(response, 200, pageFor(path)));
const list = (t, ...modes) => Promise.all(modes.map((mode) => proxy(t, mode)));
const through = (proxies) => nodeTransport({ proxy: proxies.map(({ url }) => url) });
const ONCE = { retry: { attempts: 1 }, requeue: false };
const [WELL] = [];

describe('a list of proxies', { concurrency: 4 }, () => {
  for (const mode of ['closed', 'reset', 'hang', 407, 502, 503]) {
    test(`with one of three dead (${mode}), every page arrives at the first try`, async (t) => {
      const [{ url }, proxies, dir] = [await site(t), await list(t, WELL, mode, WELL), scratch(t)];
      // No short timer may fire on a proxy that is well, however busy the machine is.
      const timeouts = { learn: false, ...(mode === 'hang' && { silenceMs: 4000 }) };
      const options = { ...ONCE, transport: through(proxies), timeouts, store: folderStore(dir) };
      const { done, failures, of, events } = await run(pages(url, 150), options);
      assert.deepEqual([failures, done, of(...BLAME)], [[], 150, []]);
      assert.deepEqual([...new Set(of('proxy_down').map(({ proxy }) => proxy))], [proxies[1].name]);
      assert.ok(proxies[0].served > 30 && proxies[2].served > 30);
      assert.doesNotMatch(everythingIn(dir) + JSON.stringify(events), /pr0xypass|bWU6cHIweHlwYXNz/);
      assert.equal(replay(readFileSync(join(dir, 'attempts.jsonl'), 'utf8')).difference, null);
    });
  }

  for (const [mode, dying, mostLost] of [
    ['reset', 2, 0],
    [503, 1, 3],
  ]) {
    test(`${dying} of three that have worked and then fail (${mode}) are rested`, async (t) => {
      const [{ url }, proxies] = [await site(t), await list(t, WELL, WELL, WELL)];
      const dead = proxies.slice(0, dying);
      const onPage = () => {
        if (proxies.every(({ served }) => served > 5)) for (const each of dead) each.mode = mode;
      };
      const { failed, of } = await run(pages(url, 90), { ...ONCE, transport: through(proxies), onPage });
      assert.ok(failed <= mostLost, `${failed} failed`);
      assert.deepEqual(new Set(of('proxy_down').map(({ proxy }) => proxy)), new Set(dead.map(({ name }) => name)));
    });
  }

  test('tunnels go round a proxy that refuses them, and one that wants another password', { skip }, async (t) => {
    const reply = ({ url }, response) => answer(response, 200, pageFor(url));
    const [{ url }, proxies] = [
      await web(t, reply, { secure: true, host: '127.0.0.1' }),
      await list(t, 503, WELL, 407),
    ];
    const transport = nodeTransport({ proxy: proxies.map(({ url }) => url), tls: { ca: certificates().ca } });
    const { done, of } = await run(pages(url.slice(0, -1), 30), { ...ONCE, transport });
    const down = new Set(of('proxy_down').map(({ proxy }) => proxy));
    assert.deepEqual([done, of(...BLAME), down], [30, [], new Set([proxies[0].name, proxies[2].name])]);
  });

  test('with all dead from the start, the run soon ends, and blames no host', async (t) => {
    const [{ url }, proxies] = [await site(t), await list(t, 'closed', 407, 'reset')];
    const warn = t.mock.method(console, 'warn', () => {});
    const silent = run([url], { transport: through(proxies), onEvent: undefined });
    const { failed, failures, of } = await run(pages(url, 150), { transport: through(proxies) });
    await silent;
    assert.deepEqual(
      warn.mock.calls.map((call) => call.arguments),
      [['forbear: every proxy is down']],
    );
    assert.deepEqual([failed, of(...BLAME), of('proxy_down').at(-1).healthy], [150, [], 0]);
    assert.ok(failures.every(({ reason, retryable }) => reason === 'proxy_failed' && retryable));
  });

  test('when all go down in a run, it waits for the first that is back', async (t) => {
    const [{ url }, proxies] = [await site(t), await list(t, WELL, WELL)];
    const fetch = createFetch({ transport: through(proxies), retry: { attempts: 1 }, onEvent() {} });
    await fetch(url);
    for (const each of proxies) each.stop();
    await sleep(50);
    setTimeout(proxies[1].start, 500);
    assert.equal((await fetch(url, { method: 'POST' })).status, 200);
  });

  test('a dead one is probed, and takes work again', async (t) => {
    const [{ url }, proxies] = [await site(t), await list(t, WELL, 'closed')];
    setTimeout(proxies[1].start, 300);
    const { done, of } = await run(pages(url, 50), { ...ONCE, transport: through(proxies), pace: { perSecond: 20 } });
    assert.deepEqual([done, of('proxy_up').map(({ healthy }) => healthy), proxies[1].served > 1], [50, [2], true]);
  });

  test('an identity keeps its proxy while that is well, for its login too', async (t) => {
    const [host, proxies] = [await shop(t), await list(t, WELL, WELL, WELL)];
    const fetch = createFetch({ transport: through(proxies), logins: host.logins, retry: { attempts: 1 } });
    const used = async (identity) => {
      const from = host.requests.length;
      await Promise.all(pages(host.url, 6).map((url) => fetch(url, { forbear: { identity } })));
      return [...new Set(host.requests.slice(from).map(({ headers }) => headers.via))];
    };
    const [ann, bob] = [await used('ann'), await used('bob')];
    assert.deepEqual([ann, bob, await used('ann')], [[proxies[0].name], [proxies[1].name], ann]);
    proxies[0].stop();
    await sleep(50);
    assert.deepEqual([await used('ann'), await used('bob')], [[proxies[2].name], bob]);
  });

  test("a host's 429 pauses it for the whole list", async (t) => {
    const host = await serve(t, ({ path, tries }, response) =>
      path === '/p/3' && tries === 1 ? answer(response, 429, '', { 'retry-after': '1' }) : answer(response, 200),
    );
    const transport = through(await list(t, WELL, WELL, WELL));
    const { done, of } = await run(pages(host.url, 8), { transport, concurrency: 1 });
    assert.deepEqual([done, of('proxy_down')], [8, []]);
    assert.ok(host.requests[4].at - host.requests[3].at >= 990);
  });

  test('a host that is down is not held against the proxies that cannot reach it', async (t) => {
    const [{ url }, [gone, ...proxies]] = [await site(t), await list(t, 'closed', WELL, WELL, WELL)];
    const dead = ['http', 'https'].flatMap((scheme) => pages(`${scheme}://${gone.name}`, 4));
    const { done, of } = await run([...dead, ...pages(url, 20)], {
      ...ONCE,
      transport: through(proxies),
      patienceMs: 0,
    });
    assert.deepEqual([done, of('proxy_down')], [20, []]);
  });

  test('a bad entry is named by its place, and is not quoted', () => {
    assert.throws(() => nodeTransport({ proxy: [] }), /empty/);
    const named = ({ message }) => /proxy 2 of the list/.test(message) && !/pr0xypass/.test(message);
    assert.throws(() => nodeTransport({ proxy: ['http://a.test', 'socks5://me:pr0xypass@b.test'] }), named);
  });
});
