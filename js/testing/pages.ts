// The bodies that the test transports serve.
import { hash, randomNumbers } from './random.js';

const html = (title: string, body: string): string =>
  `<!doctype html><html><head><title>${title}</title></head><body>${body}</body></html>`;

const GOODS = ['kettle', 'lantern', 'ladder', 'compass', 'blanket', 'trowel', 'notebook', 'umbrella'];

/** A listing of 2 to 6 KB that differs from URL to URL, and names its URL. */
export function ordinaryPage(url: string): string {
  const random = randomNumbers(hash(url));
  const name = url.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  let items = '';
  for (let left = 24 + Math.floor(random() * 48); left > 0; left--) {
    const id = Math.floor(random() * 100_000);
    items += `<li><a href="/item/${id}">One ${GOODS[id % GOODS.length]}, number ${id}</a> ships within two days.</li>`;
  }
  return html(`Catalogue: ${name}`, `<main><h1>${name}</h1><ul>${items}</ul></main>`);
}

export const errorPage = (status: number): string => html(`${status}`, `<h1>HTTP ${status}</h1>`);

export const BLOCK_PAGE = html(
  'Access denied',
  '<h1>Access denied</h1><p>We have detected unusual traffic from your network. </p>',
);

/** A block page with nothing in its wording to give it away. */
export const QUIET_BLOCK_PAGE = html('Catalogue', '<main><p>Nothing to show here.</p></main>');
