// A shop with a sign-in form, whose sessions end after 40 pages. Its listing leads to 150 products.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const PRODUCTS = 150;
const PER_LISTING = 25;
const PAGES_PER_SESSION = 40;

const page = (title, body) =>
  `<!doctype html><title>${title}</title><h1>${title}</h1>${body}<p>${'Hand tools since 1952. '.repeat(60)}</p>`;

function listing(number) {
  const skus = Array.from({ length: PER_LISTING }, (_, at) =>
    `${(number - 1) * PER_LISTING + at + 1}`.padStart(3, '0'),
  );
  const links = skus.map((sku) => `<li><a href="/products/${sku}" data-sku="${sku}">Tool ${sku}</a>`);
  const next = number * PER_LISTING < PRODUCTS ? `<a rel="next" href="/listing/${number + 1}">Next</a>` : '';
  return page(`Tools, page ${number}`, `<ul>${links.join('')}</ul>${next}`);
}

export async function startShop(password) {
  /** The pages that each session has left. */
  const sessions = new Map();
  const server = createServer(async (request, response) => {
    const answer = (status, body, headers) =>
      response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
    const [, section, name] = request.url.split('/');
    if (section === 'login') {
      if (new URLSearchParams(await text(request)).get('password') !== password)
        return answer(401, page('Sign in', '<form method="post"><input name="password" type="password"></form>'));
      const session = randomUUID();
      sessions.set(session, PAGES_PER_SESSION);
      return answer(303, '', { location: '/welcome', 'set-cookie': `session=${session}; Path=/; HttpOnly` });
    }
    const session = request.headers.cookie?.match(/session=([\w-]+)/)?.[1];
    if (!(sessions.get(session) > 0)) return answer(302, '', { location: '/login' });
    if (section === 'welcome') return answer(200, page('Welcome back', ''));
    sessions.set(session, sessions.get(session) - 1);
    if (section === 'listing') return answer(200, listing(Number(name)));
    answer(200, page(`Tool ${Number(name)}`, `<p class="price">${Number(name) + 4}.95</p>`));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    signIns: () => sessions.size,
    close: () => server.close().closeAllConnections(),
  };
}
