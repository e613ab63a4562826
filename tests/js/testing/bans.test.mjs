// The limits that a night meets, asked by a client with no rules of its own.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulatedHosts, virtualClock } from 'forbear/testing';

/** Asks at each of `times`, in seconds. Gives each status or error code, with any `Retry-After` after a colon. */
async function ask(host, times, nameOf = () => 'a') {
  const clock = virtualClock({ now: 0 });
  const transport = simulatedHosts({ '*': { latencyMs: 0, ...host } }, { clock });
  const answers = [];
  await clock.run(async () => {
    for (const [index, seconds] of times.entries()) {
      await clock.sleep(seconds * 1000 - clock.now());
      const told = ({ status, headers }) => [status, headers.get('retry-after') ?? []].flat().join(':');
      answers.push(await transport(`https://${nameOf(index)}.example/`).then(told, ({ cause }) => cause.code));
    }
  });
  return { answers: answers.join(' '), bans: transport.bans().map(({ at, until }) => [at / 1000, until / 1000]) };
}

const limit = { requests: 1, windowMs: 10_000 };

test('a window opens with its first request, and refusals can use it up', async () => {
  const late = { ...limit, fromFirstRequest: true, retryAfter: true, refuseWith: 403 };
  assert.equal((await ask({ limit: late }, [7, 12, 17, 26])).answers, '200 403:5 200 403:1');
  const counting = { ...limit, sliding: true, countsRefused: true, refuseWith: 'reset' };
  assert.equal((await ask({ limit: counting }, [0, 6, 12, 22])).answers, '200 ECONNRESET ECONNRESET 200');
});

test('of several limits the longest wait answers, and a refusal uses up none', async () => {
  const daily = { requests: 2, windowMs: 86_400_000, refuseWith: 403, retryAfter: true };
  const { answers } = await ask({ limit, limits: [daily] }, [0, 1, 10, 11, 86_400]);
  assert.equal(answers, '200 429 200 403:86389 200');
});

test('bans begin with enough recent strikes, and grow', async () => {
  const ban = { strikes: 2, withinMs: 5000, forMs: [60_000, Infinity], refuseWith: 403, retryAfter: true };
  const { answers, bans } = await ask({ limit, ban }, [0, 1, 7, 8, 60, 70, 71, 72, 9999]);
  assert.equal(answers, '200 429 429 403:60 403:8 200 429 403 403');
  assert.deepEqual(bans, [
    [8, 68],
    [72, Infinity],
  ]);
});

test('asking during a ban restarts it, or begins the next', async () => {
  const restarted = await ask({ limit, ban: { forMs: 60_000, restarts: true } }, [0, 1, 50, 100, 160]);
  assert.deepEqual(restarted, { answers: '200 429 429 429 200', bans: [[1, 160]] });
  const escalated = await ask({ limit, ban: { forMs: [60_000, 600_000], escalatesAfter: 2 } }, [0, 1, 2, 3]);
  assert.deepEqual(escalated.bans.at(-1), [3, 603]);
});

test('hosts share a limit only in a group', async () => {
  assert.equal((await ask({ limit }, [0, 1], (index) => `h${index}`)).answers, '200 200');
  assert.equal((await ask({ limit, group: 'site' }, [0, 1], (index) => `h${index}`)).answers, '200 429');
});

test('an outage can count from a page', async () => {
  const { answers } = await ask({ outages: [{ afterPages: 2, forMs: 10_000 }] }, [0, 50, 51, 60]);
  assert.equal(answers, '200 200 503 200');
});

test('a bad ban is refused by its field', async () => {
  await assert.rejects(ask({ ban: { forMs: [] } }, []), /ban\.forMs must be a number above 0, or a list/);
  await assert.rejects(ask({ limits: [{ requests: 1 }] }, []), /limits\[0\]\.windowMs/);
});
