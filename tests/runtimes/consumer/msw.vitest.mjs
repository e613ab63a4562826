import { attemptsOf, crawl, createFetch } from 'forbear';
import { virtualClock } from 'forbear/testing';
import { delay, HttpResponse, http } from 'msw';
import { setupServer } from 'msw/node';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';

const ORIGIN = 'http://127.0.0.1:9999';
const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterEach(() => vi.useRealTimers());
afterAll(() => server.close());

function answerWith(...steps) {
  server.resetHandlers(http.get(`${ORIGIN}/*`, () => (steps.length > 1 ? steps.shift() : steps[0])()));
}
const after = (ms, init) => () => delay(ms).then(() => new HttpResponse('page', init));
const history = (response) => attemptsOf(response).map(({ status, fault }) => fault ?? status);

// Another timer that comes and goes, as a runner's own do, must not hide the handler's.
test.each([...Array(20).fill(5), 700])('a delay of %i ms takes no virtual time', async (ms) => {
  const other = setTimeout(() => {}, 1000);
  const clock = virtualClock({ now: 0 });
  clearTimeout(other);
  answerWith(after(ms, { status: 429, headers: { 'retry-after': '20' } }), after(5));
  const response = await clock.run(createFetch({ clock, retry: { jitter: 0 } })(`${ORIGIN}/`));
  expect(history(response)).toEqual([429, 200]);
  expect(attemptsOf(response)[0].at).toBe(0);
});

test('a crawl gets bodies that come in parts', async () => {
  const parts = () =>
    new ReadableStream({
      async start(controller) {
        for (const part of ['one ', 'two']) await delay(5).then(() => controller.enqueue(Buffer.from(part)));
        controller.close();
      },
    });
  answerWith(() => new HttpResponse(parts()));
  const [clock, bodies] = [virtualClock(), []];
  const urls = Array.from({ length: 20 }, (_, index) => `${ORIGIN}/${index}`);
  const onPage = async (response) => void bodies.push(await response.text());
  const attempts = [];
  const onEvent = ({ type, fault, status }) => type === 'attempt' && attempts.push(fault ?? status);
  await clock.run(crawl(urls, { clock, onPage, onEvent }));
  expect([bodies, attempts]).toEqual([Array(20).fill('one two'), Array(20).fill(200)]);
});

test('a handler that hangs runs into the virtual timeout, under fake timers too', async () => {
  vi.useFakeTimers();
  answerWith(after('infinite'), () => new HttpResponse('page'));
  const clock = virtualClock();
  expect(history(await clock.run(createFetch({ clock })(`${ORIGIN}/`)))).toEqual(['timeout', 200]);
}, 20_000);
