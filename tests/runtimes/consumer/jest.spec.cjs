const { attemptsOf, createFetch } = require('forbear');
const { scriptedTransport, virtualClock } = require('forbear/testing');
const { exports: entries } = require('forbear/package.json');

test.each(Object.keys(entries))('%s loads', (entry) => {
  expect(Object.keys(require(`forbear${entry.slice(1)}`))).not.toHaveLength(0);
});

test('retries in virtual time, under fake timers', async () => {
  jest.useFakeTimers();
  const clock = virtualClock();
  const transport = scriptedTransport(['reset', { status: 429, headers: { 'retry-after': '60' } }, 200], { clock });
  const response = await clock.run(createFetch({ clock, transport })('https://a.example/'));
  jest.useRealTimers();
  expect([response.status, attemptsOf(response).length]).toEqual([200, 3]);
});

test("retries the runtime's own errors, which come from outside Jest's sandbox", async () => {
  const { startPracticeServer } = require('forbear/testing');
  const { nodeTransport } = require('forbear/node');
  const server = await startPracticeServer();
  try {
    for (const [path, transport] of Object.entries({ plain: undefined, node: nodeTransport() })) {
      const response = await createFetch({ transport })(server.urls.cut + path);
      expect([response.status, attemptsOf(response).length]).toEqual([200, 2]);
    }
  } finally {
    await server.close();
  }
}, 60_000);
