// Mistakes in a test's set-up. Each runs in a process of its own, where a hang would be a silent exit.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { ROOT } from '../support/needs.mjs';

const PRELUDE = `
  import { crawl, createFetch } from 'forbear';
  import { scriptedTransport, simulatedHosts, virtualClock } from 'forbear/testing';
  const [clock, url, onEvent] = [virtualClock(), 'https://a.example/', () => {}];
  const script = ['stall', { status: 429, headers: { 'retry-after': '120' } }, 200];
  const waited = ({ requests }) => console.log(requests[2].at - requests[1].at >= 120_000);`;

const run = (code) =>
  promisify(execFile)(process.execPath, ['--input-type=module', '-e', PRELUDE + code], { cwd: ROOT, timeout: 30_000 });

describe('a slip', { concurrency: 3 }, () => {
  for (const [name, transports, drivers] of [
    ['the transport', '{ clock }', ''],
    ['createFetch', '{}', 'clock,'],
  ]) {
    test(`a clock that only ${name} was given serves both`, async () => {
      const output = await run(`
        const transport = scriptedTransport(script, ${transports});
        await clock.run(createFetch({ ${drivers} transport, onEvent })(url));
        waited(transport);`);
      assert.deepEqual({ ...output }, { stdout: 'true\n', stderr: '' });
    });
  }

  test("crawl takes its simulated hosts' clock", async () => {
    const { stdout } = await run(`
      const transport = simulatedHosts({ '*': { limit: { requests: 1, windowMs: 60_000, retryAfter: true } } }, { clock });
      console.log((await clock.run(crawl([url, url + 2], { transport, onEvent }))).done);`);
    assert.equal(stdout, '2\n');
  });

  test('without clock.run it says so, and works anyway, after an earlier run too', async () => {
    const { stdout, stderr } = await run(`
      await clock.run(clock.sleep(1));
      const transport = scriptedTransport(script, { clock });
      await createFetch({ clock, transport, onEvent })(url);
      waited(transport);`);
    assert.equal(stdout, 'true\n');
    assert.match(stderr, /^forbear\/testing: .*await clock\.run\(.*\n$/);
  });

  test('a driver that cannot find the clock is named', async () => {
    const { stderr } = await run(`
      const scripted = scriptedTransport(script.slice(1), { clock });
      const warn = console.warn;
      console.warn = (text) => [warn(text), process.exit()];
      await clock.run(createFetch({ transport: (...request) => scripted(...request), onEvent })(url));`);
    assert.match(stderr, /createFetch\(\{ clock \}\)/);
  });

  test('a timer that a finished run leaves behind is no slip', async () => {
    const output = await run(`
      void (async () => { for (;;) await clock.sleep(7); })();
      await clock.run(clock.sleep(100));`);
    assert.equal(output.stderr, '');
  });
});
