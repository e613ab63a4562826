// Signs in to a shop, and follows its listing to every product: node scrape.mjs SHOP_URL RUN_FOLDER
import { crawl } from 'forbear';
import { folderStore, nodeTransport } from 'forbear/node';

const [shop, folder] = process.argv.slice(2);

await crawl([{ url: `${shop}/listing/1`, data: { listing: 1 } }], {
  store: folderStore(folder),
  transport: nodeTransport(),
  cookies: true,
  logins: {
    async [new URL(shop).host]({ fetch }) {
      const body = new URLSearchParams({ password: process.env.SHOP_PASSWORD });
      const response = await fetch(`${shop}/login`, { method: 'POST', body });
      if (!response.ok) throw new Error(`the sign-in got ${response.status}`);
    },
  },
  async onPage(response, { data, add }) {
    const html = await response.text();
    if (data.sku) return console.log(`${data.sku} from listing ${data.listing}: ${html.match(/"price">([^<]*)/)[1]}`);
    for (const [, url, sku] of html.matchAll(/href="([^"]*)" data-sku="(\d+)"/g)) add({ url, data: { ...data, sku } });
    const next = html.match(/rel="next" href="([^"]*)"/)?.[1];
    if (next) add({ url: next, data: { listing: data.listing + 1 } });
  },
  onFailure: ({ url, reason, error }) => console.error(url, reason, error ?? ''),
});
