// A Rust client against an nginx that allows 25 requests a second with a burst of 10, and refuses with a bare 503.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runClient } from '../../../scripts/reqwest.mjs';
import { startNginx } from './nginx.mjs';
import { tempFolder } from './packed.mjs';

const [PER_SECOND, BURST] = [25, 10];
const PAGE = `<!doctype html><title>Shop</title>${'<p>A sturdy thing, made to last.</p>'.repeat(500)}`;

function makeCertificate() {
  const cwd = tempFolder('certificate');
  const request = 'req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout key -out cert';
  const subject = '-subj /CN=shop -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE';
  execFileSync('openssl', `${request} ${subject}`.split(' '), { cwd, stdio: 'pipe' });
  return cwd;
}

/** Asks for all the pages at once. `refused` is a share of their number, and `time` a multiple of the ideal. */
export async function fetchLimitedSite(program, { kind, count, scheme, isTrusted = true }) {
  const keys = scheme === 'https' ? makeCertificate() : undefined;
  const tls = keys ? ` ssl; ssl_certificate ${keys}/cert; ssl_certificate_key ${keys}/key` : '';
  const { origin, folder, stop } = await startNginx(
    (port) => `log_format bare $status; access_log access.log bare; default_type text/html;
    limit_req_zone $server_port zone=all:1m rate=${PER_SECOND}r/s;
    server {
      listen 127.0.0.1:${port}${tls}; root .;
      location / { limit_req zone=all burst=${BURST} nodelay; try_files /page.html =404; }
    }`,
  );
  writeFileSync(join(folder, 'page.html'), PAGE);
  const urls = Array.from({ length: count }, (_, i) => `${origin.replace('http', scheme)}/${i}`);
  const certificate = keys && readFileSync(join(isTrusted ? keys : makeCertificate(), 'cert'), 'utf8');
  const [pages, errors, start] = [new Set(), [], performance.now()];
  const hear = (url, body, error) => (body === PAGE ? pages.add(url) : errors.push(error));
  await runClient(program, { kind, urls, certificate }, hear).finally(stop);
  const time = (performance.now() - start) / 1000 / ((count - 1 - BURST) / PER_SECOND);
  const refusals = readFileSync(join(folder, 'access.log'), 'utf8').match(/503/g) ?? [];
  return { pages: pages.size, errors, refused: refusals.length / count, time };
}
