import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

export const KB = 1024;

/** fetch drops what it has not handed over when the line breaks, so it gets a few turns of the event loop first. */
async function breakLine(response) {
  for (let turn = 0; turn < 5; turn++) await sleep(3);
  response.destroy();
}

/**
 * An answer for `serve`: a file of `size` bytes that heeds `Range` and `If-Range`, and whose line breaks after
 * `cutAfter` bytes of each answer. `change(n, answer)` may alter the answer to request `n`, or replace `host.file`.
 */
export function fileHost({ size, cutAfter = size, change }) {
  const host = (response, { headers }) => {
    const n = host.starts.length;
    const asked = Number(/^bytes=(\d+)-$/.exec(headers.range)?.[1] ?? 0);
    const answer = { from: headers['if-range'] === host.tag ? asked : 0, to: size, cutAfter, headers: {} };
    change?.(n, answer, host);
    const { from, to, status = from > 0 || to < size ? 206 : 200 } = answer;
    host.starts.push(from);
    const body = status < 300 ? host.file.subarray(from, to) : Buffer.alloc(0);
    const range = status === 206 && { 'content-range': `bytes ${from}-${to - 1}/${size}` };
    const own = { 'content-type': 'application/zip', 'content-length': body.length, etag: host.tag };
    response.writeHead(status, { ...own, ...range, ...answer.headers });
    if (body.length <= answer.cutAfter) response.end(body);
    else response.write(body.subarray(0, answer.cutAfter), () => answer.stalls || breakLine(response));
  };
  const replace = () => Object.assign(host, { file: randomBytes(size), tag: `"${randomBytes(4).toString('hex')}"` });
  return Object.assign(replace(), { replace, starts: [] });
}
