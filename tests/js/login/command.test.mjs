import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { readCookieFile } from '../../../dist/esm/cli/cookie-file.js';
import { panel } from '../../../dist/esm/cli/view/panel.js';
import { Watch } from '../../../dist/esm/cli/view/watch.js';
import { everythingIn, forbear, launch, records, writeList } from '../cli/support.mjs';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';
import { pages, proxy, shop } from './rig.mjs';

async function reportOf(dir) {
  await forbear(dir, ['report', 'run']);
  return readFileSync(join(dir, 'run/report.html'), 'utf8');
}

describe('the command line', { concurrency: 2 }, () => {
  test('a login that runs out is told as that, and retry with new cookies finishes the job', async (t) => {
    const [site, dir] = [await shop(t, { life: 40, redirects: true }), scratch(t)];
    const signIn = () =>
      writeFileSync(join(dir, 'jar.txt'), `#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t${site.issue()}\n`);
    writeList(dir, pages(site.url, 70));
    signIn();
    const first = await forbear(dir, ['fetch', 'list.txt', '-o', 'run', '--cookies', 'jar.txt']);
    assert.match(first.stdout, /30 login_required on .*: the login has run out.*forbear retry run {2}\(sign in again/s);
    assert.doesNotMatch(first.stdout, /block|paused|s3cret/);
    assert.match(await reportOf(dir), /Signed out: /);
    signIn();
    const second = await forbear(dir, ['retry', 'run', '--cookies', 'jar.txt']);
    assert.deepEqual([second.code, records(dir, 'run/results.jsonl').length], [0, 70]);
    assert.doesNotMatch(everythingIn(join(dir, 'run')), /s3cret/);
  });

  test('retry asks for the cookies that a stored run began with', async (t) => {
    const dir = scratch(t);
    cpSync(join(ROOT, 'tests/fixtures/data-v1'), dir, { recursive: true });
    const { code, stderr } = await forbear(dir, ['retry', '.']);
    assert.deepEqual([code, /Give --cookies FILE again/.test(stderr)], [2, true]);
  });

  test("each proxy's health is shown, with no password, and no host is blamed", async (t) => {
    const [site, dir, well, dead] = [await shop(t), scratch(t), await proxy(t), await proxy(t, 'closed')];
    writeList(dir, pages(site.url, 20, 'open'));
    const flags = ['--attempts', '1', '--proxy', well.url, '--proxy', dead.url];
    const { code, stdout } = await forbear(dir, ['fetch', 'list.txt', '-o', 'run', ...flags]);
    assert.deepEqual([code, stdout.includes(`${dead.name} failed, and rests`)], [0, true]);
    const report = (await reportOf(dir)).replace(/(<[^>]*>|\s)+/g, ' ');
    assert.match(
      report,
      new RegExp(`0 of 1 host had a failed attempt.*${dead.name} down 0 .*${well.name} well 20 0 0`),
    );
    const watch = new Watch(0);
    for (const record of records(dir, 'run/attempts.jsonl')) watch.event(record, 0);
    const lines = panel(watch.status(1), 1, 80, (_, text) => text).join('\n');
    assert.match(lines, new RegExp(`${dead.name}  down.*\n.*${well.name}  well: 20 answered, 0 failed`));

    well.stop();
    const none = await forbear(dir, ['fetch', 'list.txt', '-o', 'none', ...flags]);
    assert.match(none.stdout, /every proxy is down.*20 proxy_failed: no proxy could be used/s);
    assert.doesNotMatch(stdout + none.stdout + everythingIn(dir), /pr0xypass/);
  });

  test('a cookie file is read as curl and add-ons write it, and a bad line is named and not quoted', async (t) => {
    const file = join(scratch(t), 'cookies.txt');
    const lines = [
      '\ufeff# Netscape HTTP Cookie File',
      '',
      '#HttpOnly_.shop.example.com\tTRUE\t/\tTRUE\t4102444800.5\tsid\ta=b c',
      'shop.example.com\tFALSE\t/cart\tFALSE\t0\tcart\t1',
      'shop.example.com FALSE / FALSE 0 pasted 2',
      'shop.example.com\tFALSE\t/\tFALSE\t\tempty\t',
      'shop.example.com\tFALSE\t/\tFALSE\t1000\told\t3',
      'text.example.org\tFALSE\t/\tFALSE\t0\tmy city\tMálaga',
      '.other.example.org\tTRUE\t/\tFALSE\t0\tother\t4',
    ];
    writeFileSync(file, lines.join('\r\n'));
    const jar = await (await readCookieFile(file))();
    assert.equal(await jar.getCookieString('https://shop.example.com/cart/1'), 'cart=1; sid=a=b c; pasted=2; empty=');
    assert.equal(await jar.getCookieString('https://img.shop.example.com/'), 'sid=a=b c');
    assert.equal(await jar.getCookieString('http://shop.example.com/'), 'pasted=2; empty=');
    assert.equal(await jar.getCookieString('http://text.example.org/'), 'my city=M\xc3\xa1laga');
    writeFileSync(file, '# mine\nsid=s3cret');
    await assert.rejects(readCookieFile(file), ({ message }) => /line 2: not/.test(message) && !/s3cret/.test(message));
  });

  test('the example is killed and resumed, and ends with every product and few sign-ins', async (t) => {
    const dir = scratch(t);
    const { code, stdout, stderr } = await launch(process.execPath, ['examples/login/start.mjs', dir], { cwd: ROOT });
    assert.deepEqual([code, stderr], [0, '']);
    assert.match(stdout, /Killed after.*150 of 150 products, with [4-6] sign-ins/s);
    for (const { url, data } of records(dir, 'results.jsonl')) assert.ok(url.endsWith(`/${data.sku ?? data.listing}`));
    assert.doesNotMatch(everythingIn(dir), /sesame|session=/);
  });
});
