// A real nginx on loopback, as one process, in a folder of its own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { program } from './needs.mjs';
import { tempFolder } from './packed.mjs';

export const nginx = program('nginx', 'apt-get install nginx');

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** `http` gives the inside of the http block, for a port. Resolves once nginx is listening. */
export async function startNginx(http) {
  const [folder, port] = [tempFolder('nginx'), await freePort()];
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}
    http { ${temporary.join(' ')} ${http(port)} }`,
  );
  const child = spawn(nginx.path, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: ['ignore', 2, 2] });
  const exited = once(child, 'exit');
  for (let isUp = false; !isUp; await sleep(20)) {
    assert.equal(child.exitCode, null, 'nginx did not start');
    const socket = connect(port, '127.0.0.1');
    isUp = await once(socket, 'connect').catch(() => false);
    socket.destroy();
  }
  async function stop() {
    child.kill();
    await exited;
  }
  return { origin: `http://127.0.0.1:${port}`, folder, stop };
}
