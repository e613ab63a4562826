import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { recall } from '../../../dist/esm/cli/settings.js';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';
import { until } from '../support/until.mjs';
import { answer, everythingIn, forbear, pageFor, parseLines, records, serve, writeList } from './support.mjs';

const FETCH = ['fetch', 'list.txt', '--out', 'run'];
const well = ({ path }, response) => answer(response, 200, pageFor(path));

describe('the command line', { concurrency: 2 }, () => {
  test('fetch saves pages from standard input, and a second run sends nothing', async (t) => {
    const [dir, host] = [scratch(t), await serve(t, well)];
    const run = () =>
      forbear(
        dir,
        ['fetch', '-', '-o', 'run', '-H', 'X-App: one', '--rate', '600/m'],
        `${host.url}/a\n${host.url}/b\n${host.url}/a`,
      );
    const { code, stdout, stderr } = await run();
    assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
    assert.match(stdout, /2 of 2 URLs done, 0 failed/);
    assert.ok(!stdout.includes('\x1b'));
    const { file, status } = records(dir, 'run/results.jsonl').find(({ url }) => url === `${host.url}/a`);
    assert.deepEqual([status, readFileSync(join(dir, 'run', file), 'utf8')], [200, pageFor('/a')]);
    assert.equal((await run()).code, 0);
    assert.deepEqual(
      host.requests.map(({ headers }) => headers['x-app']),
      ['one', 'one'],
    );
  });

  test('--dry-run shows the list, reports bad lines, and makes no folder', async (t) => {
    const dir = scratch(t);
    writeList(dir, ['example.com/a', 'htp://me:hunter2@example.com/\x1b[2J', 'https://me:hunter2@example.com/b']);
    const { code, stdout, stderr } = await forbear(dir, [...FETCH, '--dry-run']);
    assert.deepEqual({ code, stdout }, { code: 1, stdout: 'https://example.com/a\nhttps://me:***@example.com/b\n' });
    assert.match(stderr, /^list.txt, line 2: skipped: .*me:\*\*\*@example.com\/\\u001b\[2J\n$/);
    assert.deepEqual(readdirSync(dir), ['list.txt']);
  });

  test('mistakes get one clear line and exit code 2', async (t) => {
    const dir = scratch(t);
    writeList(dir, ['# nothing']);
    const mistakes = [
      [['fecth'], /Did you mean fetch\?/],
      [[...FETCH, '--concurency', '2'], /Did you mean --concurrency\?/],
      [[...FETCH, '--timeout', '5s'], /Did you mean --connect-timeout or/],
      [['practice', '--port', '65530'], /port must be a whole number from 0 to 65528/],
      [[...FETCH, '--silence-timeout', '30'], /--silence-timeout must be a time with its unit/],
      [[...FETCH, '--preset', 'fast'], /preset must be "crawler", "polite" or "userUrl", not .*"fast"\n/],
      [[...FETCH, '--preset', 'user-url'], /Did you mean "userUrl"\?/],
      [['fetch', 'absent.txt'], /cannot read absent.txt: there is no such file/],
      [FETCH, /list.txt has no URLs/],
      [['report', '.'], /is not a run folder/],
    ];
    for (const [args, message] of mistakes) {
      const { code, stderr } = await forbear(dir, args);
      assert.match(stderr, message);
      assert.deepEqual([code, stderr.split('\n').length], [2, 2]);
    }
    assert.equal(existsSync(join(dir, 'run')), false);
  });

  test('retry picks by reason and host, keeps the flags, and a success leaves failed.jsonl', async (t) => {
    let isMended = false;
    const handle = (request, response) =>
      isMended ? well(request, response) : answer(response, Number(request.path.slice(1)));
    const [dir, a, b] = [scratch(t), await serve(t, handle), await serve(t, handle)];
    writeList(dir, [`${a.url}/500`, `${a.url}/404`, `${b.url}/500`]);
    const { code, stdout } = await forbear(dir, [
      ...FETCH,
      '--attempts',
      '1',
      '--no-requeue',
      '--json',
      '-H',
      'X-App: one',
    ]);
    assert.equal(code, 1);
    assert.deepEqual(
      parseLines(stdout)
        .map(({ type }) => type)
        .filter((type) => type !== 'progress'),
      ['failed', 'failed', 'failed', 'summary'],
    );
    const failed = () =>
      records(dir, 'run/failed.jsonl')
        .map(({ url }) => url)
        .sort();
    assert.ok(Math.abs(records(dir, 'run/failed.jsonl')[0].at - Date.now() / 1000) < 600);
    assert.deepEqual(
      (await forbear(dir, ['fetch', 'run/failed.jsonl', '--dry-run'])).stdout.trim().split('\n').sort(),
      failed(),
    );

    isMended = true;
    await forbear(dir, ['retry', 'run', '--host', new URL(b.url).host]);
    assert.deepEqual(failed(), [`${a.url}/404`, `${a.url}/500`]);
    assert.equal(b.requests[1].headers['x-app'], 'one');
    await forbear(dir, ['retry', 'run']);
    assert.deepEqual(failed(), [`${a.url}/404`]);
    assert.equal((await forbear(dir, ['retry', 'run', '--reason', 'not_found'])).code, 0);
    assert.deepEqual(failed(), []);
  });

  test('secrets are sent and never written, and a later run asks for them', async (t) => {
    let isMended = false;
    const host = await serve(t, ({ path }, response) => {
      if (path === '/away')
        answer(response, 302, '', { location: `${host.url.replace('//', '//you:SECRET5@')}/denied` });
      else answer(response, path === '/denied' ? 403 : isMended ? 200 : 500, 'no', { 'set-cookie': 'id=SECRET4' });
    });
    const dir = scratch(t);
    writeList(dir, [`${host.url.replace('//', '//me:SECRET1@')}/own`, `${host.url}/away`]);
    const headers = ['-H', 'Cookie: a=SECRET2', '-H', 'X-Api-Key: SECRET3'];
    const fetch = () => forbear(dir, [...FETCH, '--attempts', '1', '-v', ...headers]);
    const first = await fetch();
    const own = () => host.requests.findLast(({ path }) => path === '/own').headers;
    assert.deepEqual([own().authorization, own().cookie], [`Basic ${btoa('me:SECRET1')}`, 'a=SECRET2']);
    await forbear(dir, ['report', 'run']);
    assert.doesNotMatch(everythingIn(join(dir, 'run')) + first.stdout + first.stderr, /SECRET|Basic/);

    isMended = true;
    assert.match((await forbear(dir, ['retry', 'run'])).stderr, /header cookie, which is never stored. Give it again/);
    assert.match((await forbear(dir, ['retry', 'run', ...headers])).stdout, /secrets_missing/);
    await fetch();
    assert.equal(own().authorization, `Basic ${btoa('me:SECRET1')}`);
    assert.deepEqual(
      records(dir, 'run/results.jsonl').map(({ url }) => url),
      [`${host.url}/own`],
    );
  });

  test('a policy file may have comments and any encoding, and its errors have line numbers', async (t) => {
    const [dir, host] = [scratch(t), await serve(t, (_, response) => answer(response, 500))];
    writeList(dir, [host.url]);
    const run = (text) => {
      writeFileSync(join(dir, 'p.json'), Buffer.from(`\ufeff${text}`, 'utf16le'));
      return forbear(dir, [...FETCH, '--policy', 'p.json', '--no-requeue', '--attempts', '2']);
    };
    assert.match((await run('{\r\n"retry": {\r\n  "atempts": 3 } }')).stderr, /p.json:3: .*retry.atempts.*attempts/);
    assert.match((await run('{\n"hosts": { "a.example": {\n"pace": {\n"perSecond": -1 } } } }')).stderr, /p.json:4: /);
    assert.match((await run('{\n"retry": {}\n"pace": {} }')).stderr, /p.json:3: not valid JSON: comma expected/);
    assert.match((await run('{ "pace": {},\n"pace": {} }')).stderr, /p.json:2: "pace" is given twice/);
    await run('# ours\n{ /* quick */ "retry": { "attempts": 9, "baseMs": 1, }, // end\n}');
    assert.equal(host.requests.length, 2);
  });

  test('practice prints a list that fetch can read', async (t) => {
    const running = forbear(scratch(t), ['practice']);
    t.after(() => running.child.kill());
    await until(() => running.output.stdout.includes('\n'));
    const urls = (await forbear(scratch(t), ['fetch', '-', '--dry-run'], running.output.stdout)).stdout
      .trim()
      .split('\n');
    assert.deepEqual([urls.length, (await fetch(urls[0])).status], [8, 200]);
  });

  test('an event stream that never ends is stopped by the total timer', async (t) => {
    const dir = scratch(t);
    const host = await serve(t, (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      const ticks = setInterval(() => response.write('data: tick\n\n'), 20);
      response.on('close', () => clearInterval(ticks));
    });
    writeList(dir, [host.url]);
    const run = forbear(dir, [...FETCH, '--total-timeout', '500ms', '--attempts', '1', '--no-requeue']);
    t.after(() => run.child.kill());
    await until(() => run.child.exitCode !== null);
    assert.equal((await run).code, 1);
    assert.equal(records(dir, 'run', 'failed.jsonl')[0].cause, 'timeout');
  });

  test('a bad line is shown without its password, even one with a slash', async (t) => {
    const list = 'https://a.test/\nhttps://me:SECRET/SECRET@a.test/b\n';
    const { stderr } = await forbear(scratch(t), ['fetch', '-', '--dry-run'], list);
    assert.match(stderr, /line 2: .*: https:\/\/me:\*\*\*@a.test\/b\n$/);
  });

  test('a proxy with the guard is refused in one line', async (t) => {
    const [dir, host] = [scratch(t), await serve(t, well)];
    writeList(dir, [host.url]);
    const { code, stderr } = await forbear(dir, [...FETCH, '--preset', 'userUrl', '--proxy', host.url]);
    assert.deepEqual([code, host.requests], [2, []]);
    assert.match(stderr, /^forbear: --proxy cannot go with guard.publicOnly.*\n$/);
  });

  test('an options.json in format 1 is still read', () => {
    const dir = join(ROOT, 'tests/fixtures/run-v1');
    assert.throws(() => recall(dir, {}), /the header cookie/);
    assert.throws(() => recall(dir, { header: ['Cookie:'] }), /used a proxy/);
    assert.deepEqual(recall(dir, { header: ['Cookie:'], proxy: '' }), {
      policy: { pace: { learn: false }, retry: { attempts: 2, baseMs: 10 }, block: { pauseMs: 3_600_000 } },
      concurrency: 16,
      headers: { 'user-agent': 'shop-check/1' },
    });
  });

  test('an options.json that is newer, damaged or not ours is refused untouched', async (t) => {
    const [dir, host] = [scratch(t), await serve(t, well)];
    writeList(dir, [host.url]);
    await forbear(dir, FETCH);
    assert.equal(JSON.parse(readFileSync(join(dir, 'run/options.json'), 'utf8')).version, 1);
    const cases = [
      ['run', '{"version":2}', FETCH, /options.json has format version 2, and this forbear reads version 1/],
      ['run', '{"version":2}', ['retry', 'run'], /options.json has format version 2/],
      ['run', '{"version":1,"secretHeaders":5}', ['retry', 'run'], /options.json is damaged/],
      ['.', '{"mine":true}', ['fetch', 'list.txt', '--out', '.'], /not a run folder, and already has options.json/],
    ];
    for (const [folder, text, args, message] of cases) {
      writeFileSync(join(dir, folder, 'options.json'), text);
      const { code, stderr } = await forbear(dir, args);
      assert.match(stderr, message);
      assert.deepEqual([code, readFileSync(join(dir, folder, 'options.json'), 'utf8')], [2, text]);
    }
  });

  test('fetch warns when it resumes without a secret header', async (t) => {
    const [dir, host] = [scratch(t), await serve(t, well)];
    writeList(dir, [host.url]);
    await forbear(dir, [...FETCH, '-H', 'Authorization: SECRET']);
    const { code, stderr } = await forbear(dir, FETCH);
    assert.equal(code, 0);
    assert.match(stderr, /^warning: this run sent the header authorization, which is never stored/);
  });
});
