import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { ROOT } from '../support/needs.mjs';

export const CLI = join(ROOT, 'dist/esm/cli/main.js');

/** Starts a program. The promise of its end also has the `child`. */
export function launch(program, args, { input, cwd } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, npm_command: '', INIT_CWD: cwd } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  return Object.assign(
    once(child, 'close').then(([code, signal]) => ({ code, signal, ...output })),
    { child, output },
  );
}

export const forbear = (cwd, args, input) => launch(process.execPath, [CLI, ...args], { cwd, input });

/** A host on loopback. `handle` gets each request with `tries`, the times that its path has been asked for. */
export async function serve(t, handle) {
  const requests = [];
  const server = createServer((request, response) => {
    request.resume();
    const { url: path, method, headers } = request;
    const seen = {
      path,
      method,
      headers,
      at: Date.now(),
      tries: requests.filter((each) => each.path === path).length + 1,
    };
    requests.push(seen);
    handle(seen, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

export const pageFor = (path) => `<html><title>${path}</title>${`<p>All about ${path}.</p>`.repeat(400)}</html>`;

export function answer(response, status, body = '', headers = {}) {
  response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
}

export const writeList = (dir, lines) => writeFileSync(join(dir, 'list.txt'), `${lines.join('\n')}\n`);

export const parseLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const records = (...path) => parseLines(readFileSync(join(...path), 'utf8'));

/** Every name and byte in a folder. */
export function everythingIn(dir) {
  const files = readdirSync(dir, { recursive: true }).filter((name) => statSync(join(dir, name)).isFile());
  return files.map((name) => `${name}\n${readFileSync(join(dir, name), 'utf8')}`).join('\n');
}
