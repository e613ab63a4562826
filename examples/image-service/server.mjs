// Downloads the image at a URL that a user gives: GET /image?url=https://…
import { createServer } from 'node:http';
import { createFetch } from 'forbear';
import { nodeTransport } from 'forbear/node';

// One fetch for all users, so that what one request learns of a stuck server spares the next.
const fetch = createFetch({
  preset: 'userUrl',
  transport: nodeTransport(),
  guard: { maxBodyBytes: 10_000_000, allow: process.env.ALLOW?.split(',') ?? [] },
});

/** Not SVG, which can carry scripts, and would run them as this service. */
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp|avif)(?=;|$)/i;

/** By the error's `reason`. Its message is for the log only: it can show what an internal name resolves to. */
const FAILURES = {
  address_refused: [403, 'Only public http and https addresses can be fetched.'],
  body_too_large: [413, 'The image is larger than 10 MB.'],
  timeout: [504, 'The server did not answer in time.'],
};

async function download(url, signal) {
  if (!URL.canParse(url)) return { status: 400, body: 'Give the image as /image?url=https://…' };
  try {
    const response = await fetch(url, { signal, headers: { accept: 'image/*' } });
    const type = response.headers.get('content-type')?.match(IMAGE_TYPE)?.[0];
    if (response.ok && type) return { status: 200, type, body: Buffer.from(await response.arrayBuffer()) };
    response.body?.cancel().catch(() => {});
    if (response.ok) return { status: 415, body: 'That is not a PNG, JPEG, GIF, WebP or AVIF image.' };
    return { status: 502, body: `The server answered ${response.status}.` };
  } catch (error) {
    if (!signal.aborted) console.error(`${new URL(url).host}: ${error.cause?.message ?? error.message}`);
    const [status, body] = FAILURES[error.reason] ?? [502, 'The image could not be downloaded.'];
    return { status, body };
  }
}

const server = createServer(async (request, response) => {
  const [path, query] = request.url.split(/\?(.*)/);
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const url = path === '/image' ? new URLSearchParams(query).get('url') : null;
  const { status, type = 'text/plain; charset=utf-8', body } = await download(url, gone.signal);
  response.writeHead(status, { 'content-type': type, 'x-content-type-options': 'nosniff' }).end(body);
});

server.listen(process.env.PORT ?? 3000, '127.0.0.1', () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}/image?url=`);
});
