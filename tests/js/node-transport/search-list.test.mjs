import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { defaultResolver } from '../../../dist/esm/node/transport/resolver.js';
import { parseSearchRules } from '../../../dist/esm/node/transport/search-list.js';
import { scratch } from '../support/scratch.mjs';

const [SERVFAIL, NXDOMAIN] = [2, 3];
/** The last byte of each name's address. */
const ZONE = { 'db.prod.svc.test': 2, 'db.prod': 3, 'other.test': 4, 'a.b.c.test': 5, 'a.b.c.test.svc.test': 6 };

function answer(query) {
  const question = query.subarray(12, query.indexOf(0, 12) + 5);
  const name = question
    .toString('latin1', 1, question.length - 5)
    .replace(/\W/g, '.')
    .toLowerCase();
  const code = name.endsWith('.broken.test') ? SERVFAIL : ZONE[name] ? 0 : NXDOMAIN;
  const record = code || question.at(-3) !== 1 ? [] : [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, ZONE[name]];
  const counts = [0, 1, 0, Math.sign(record.length), 0, 0, 0, 0];
  return Buffer.from([query[0], query[1], 0x81, 0x80 | code, ...counts, ...question, ...record]);
}

test('a name with fewer dots than ndots is looked for in the search domains first', async (t) => {
  const server = createSocket('udp4').on('message', (query, { address, port }) =>
    server.send(answer(query), port, address),
  );
  await once(server.bind(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const resolvConf = join(scratch(t), 'resolv.conf');
  writeFileSync(resolvConf, 'search team.svc.test broken.test svc.test\noptions ndots:3\n');
  const resolve = defaultResolver({ resolvConf, servers: [`127.0.0.1:${server.address().port}`], system: assert.fail });
  const found = await Promise.all(['db.prod', 'db.prod.', 'other.test', 'a.b.c.test'].map((name) => resolve(name)));
  assert.deepEqual(found.flat(), ['127.0.0.2', '127.0.0.3', '127.0.0.4', '127.0.0.5']);
});

test('the last line counts, and the environment over it', () => {
  const text = 'domain old.test\r\n# search no.test\nsearch a.test. b.test ; c.test\noptions timeout:1 ndots:2\n';
  assert.deepEqual(parseSearchRules('', {}), { domains: [], ndots: 1 });
  assert.deepEqual(parseSearchRules(text, {}), { domains: ['a.test', 'b.test'], ndots: 2 });
  const env = { LOCALDOMAIN: 'd.test', RES_OPTIONS: 'ndots:99' };
  assert.deepEqual(parseSearchRules(text, env), { domains: ['d.test'], ndots: 15 });
});
