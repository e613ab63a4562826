import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { ROOT } from '../support/needs.mjs';
import { A, B, skip, web } from './rig.mjs';

test('the example service gives each answer that its README lists', { skip }, async (t) => {
  const inside = await web(t, (_, response) => response.end());
  const pages = {
    '/logo': [200, { 'content-type': 'image/png' }, 'picture'],
    '/inward': [302, { location: `http://${A}:${inside.port}/` }],
    '/huge': [200, { 'content-type': 'image/png' }, Buffer.alloc(10_000_001)],
    '/drawing': [200, { 'content-type': 'image/svg+xml' }, '<svg/>'],
    '/gone': [404],
  };
  const serve = ({ url }, response) => response.writeHead(pages[url][0], pages[url][1]).end(pages[url][2]);
  const outside = await web(t, serve, { host: B });

  const env = { ...process.env, PORT: '0', ALLOW: B };
  const service = spawn(process.execPath, ['examples/image-service/server.mjs'], { cwd: ROOT, env });
  t.after(() => service.kill());
  const [endpoint] = String(await once(service.stdout, 'data')).match(/http\S+/);
  const image = (path) => fetch(`${endpoint}http://${B}:${outside.port}${path}`);

  const statuses = [];
  for (const path of Object.keys(pages)) statuses.push((await image(path)).status);
  assert.deepEqual(statuses, [200, 403, 413, 415, 502]);
  assert.equal(await (await image('/logo')).text(), 'picture');
  assert.equal((await fetch(`${endpoint}nonsense`)).status, 400);
  assert.equal(inside.sockets.length, 0);
});
