// This folder is a package of its own, so it reaches the build by path. recipes.test.mjs uses the packed tarball.
import { createServer } from 'node:http';

export * from '../../dist/esm/adapters/index.js';
export * from '../../dist/esm/index.js';
export * from '../../dist/esm/testing/index.js';
export * from '../js/support/chromium.mjs';

/** Retries that cost a test no time. */
export const QUICK = { retry: { baseMs: 10, factor: 1 }, onEvent() {} };

const html = (title, content) =>
  `<!doctype html><html><head><title>${title}</title></head><body>${content}</body></html>`;
const ITEMS = Array.from({ length: 60 }, (_, i) => `<li>Item ${i} of the catalogue, in stock.</li>`).join('');
export const PAGE = html('Catalogue', `<h1>Catalogue</h1><ul>${ITEMS}</ul>`);
const REFUSAL =
  'We have detected unusual traffic from your network. Please complete the CAPTCHA to verify that you are a human.';
export const BLOCK = { body: html('Access denied', `<h1>Access denied</h1><p>${REFUSAL}</p>`) };
/** A block page whose words are not in its source. */
export const SCRIPTED_BLOCK = {
  body: html('', `<script>document.write(atob('${btoa(BLOCK.body)}'))</script>`),
};

export const waitFor = (seconds, more) => ({ status: 429, headers: { 'retry-after': `${seconds}` }, ...more });

function answer(step, response) {
  if (step === 'stall') return;
  if (step === 'reset') return response.socket.resetAndDestroy();
  const {
    status = 200,
    headers,
    body = status === 200 ? PAGE : `Status ${status}`,
  } = typeof step === 'number' ? { status: step } : typeof step === 'string' ? {} : step;
  const length = Buffer.byteLength(body);
  // A connection is not kept, because Chromium sends again by itself when a kept one breaks.
  response.writeHead(status, {
    'content-type': 'text/html',
    'content-length': length,
    connection: 'close',
    ...headers,
  });
  if (step === 'cut') response.write(body.slice(0, length >> 1), () => response.socket.end());
  else if (step === 'stall_body') response.write(body.slice(0, length >> 1));
  else response.end(body);
}

/**
 * A host that logs its requests. Each path gets its steps in turn, and then the last one again. A step is a status,
 * `{ status, headers, body }`, 'stall', 'stall_body', 'reset' or 'cut'. A function gives the step for each request.
 */
export async function host(t, script = [200]) {
  const requests = [];
  const count = (path) => requests.filter((request) => request.path === path).length;
  const server = createServer((request, response) => {
    const { url: path, method, headers } = request;
    request.resume();
    if (path === '/favicon.ico') return answer(404, response);
    const steps = typeof script === 'function' ? [script(requests.length, path)] : (script[path] ?? script);
    const step = steps[Math.min(count(path), steps.length - 1)];
    requests.push({ path, method, headers, at: Date.now() });
    answer(step, response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const urls = (n) => Array.from({ length: n }, (_, i) => `${origin}/${i}`);
  return { origin, requests, count, urls };
}

/** The time from a host's first request to its second. */
export const firstGap = ({ requests }) => requests[1].at - requests[0].at;
