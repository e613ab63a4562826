// The examples in the docs, and a local server that stands in for the hosts that they name.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { program, ROOT } from './needs.mjs';
import { tempFolder } from './packed.mjs';

const DOMAINS = ['example.com', 'example.org'];
const PAGE = `<!doctype html><title>Example Domain</title><h1>Example Domain</h1><p>${'A page of prose. '.repeat(60)}</p>`;

const openssl = program('openssl', 'apt-get install openssl');
/** The `skip` option of a test that uses the stand-in. */
export const { skip } = openssl;

/** `{ line, code }` for each block of a Markdown file that is marked with this language and nothing more. */
export function codeBlocks(file, language) {
  const text = readFileSync(join(ROOT, file), 'utf8');
  return [...text.matchAll(/^( *)```(.*)\n([\s\S]*?)^\1```$/gm)]
    .filter((match) => match[2] === language)
    .map((match) => ({ line: text.slice(0, match.index).split('\n').length, code: match[3] }));
}

function answer({ url, headers }, response) {
  const isApi = url.startsWith('/api') || headers.host.startsWith('api.');
  response.writeHead(200, { 'content-type': isApi ? 'application/json' : 'text/html' });
  response.end(isApi ? JSON.stringify({ items: [1, 2, 3] }) : PAGE);
}

/** Starts the stand-in. `run(file)` runs a script in Node, where it can reach the stand-in and nothing else. */
export async function startStandIn() {
  const folder = tempFolder('stand-in');
  const names = DOMAINS.map((domain) => `DNS:${domain},DNS:*.${domain}`).join();
  const request = 'req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout key -out cert';
  const args = `${request} -subj /CN=stand-in -addext subjectAltName=${names}`.split(' ');
  execFileSync(openssl.path, args, { cwd: folder, stdio: 'pipe' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(folder, name)));

  const servers = [http.createServer(answer), https.createServer({ key, cert }, answer)];
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const [plain, secure] = servers.map((server) => server.address().port);
  const env = {
    PATH: process.env.PATH,
    NODE_EXTRA_CA_CERTS: join(folder, 'cert'),
    NODE_OPTIONS: `--import ${new URL('confine.mjs', import.meta.url)}`,
    STAND_IN: JSON.stringify({ domains: DOMAINS, ports: { 80: plain, 443: secure } }),
  };
  return {
    run: (file) => promisify(execFile)(process.execPath, [file], { cwd: join(file, '..'), env, timeout: 60_000 }),
    close: () => servers.map((server) => server.close().closeAllConnections()),
  };
}
