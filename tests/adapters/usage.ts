// Only type-checked, by types.test.mjs: the adapters' structural types must fit the real libraries' own.
import { CheerioCrawler } from '@crawlee/cheerio';
import { PlaywrightCrawler } from '@crawlee/playwright';
import axios from 'axios';
import got from 'got';
import ky from 'ky';
import type * as playwright from 'playwright-core';
import type * as puppeteer from 'puppeteer-core';
import { adaptCrawlee, createGoto, createRunner } from '../../js/adapters/index.js';
import { createFetch } from '../../js/index.js';

export const cheerio: CheerioCrawler = adaptCrawlee(new CheerioCrawler(), { retry: { attempts: 3 } });
export const browser: PlaywrightCrawler = adaptCrawlee(new PlaywrightCrawler());

const goto = createGoto();
export function inPlaywright(page: playwright.Page): Promise<playwright.Response | null> {
  // @ts-expect-error: that value is Puppeteer's
  void goto(page, 'https://example.com/', { waitUntil: 'networkidle0' });
  return goto(page, 'https://example.com/', { waitUntil: 'networkidle', identity: 'home' });
}
export function inPuppeteer(page: puppeteer.Page): Promise<puppeteer.HTTPResponse | null> {
  return goto(page, 'https://example.com/', { waitUntil: 'networkidle0' });
}

ky.create({ fetch: createFetch(), retry: 0, timeout: false });
axios.create({ adapter: 'fetch', env: { fetch: createFetch() } });

export const response: Promise<{ body: string }> = createRunner()(
  'https://example.com/',
  ({ url, signal }) => got(url, { signal }),
  { describe: ({ statusCode, headers, rawBody, url }) => ({ status: statusCode, headers, body: rawBody, url }) },
);
