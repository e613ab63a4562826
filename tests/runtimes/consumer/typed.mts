// Compiled as a strict user would, with the package's own declarations checked too.
import { crawl, createFetch } from 'forbear';
import * as adapters from 'forbear/adapters';
import { extensionCrawler, extensionStore } from 'forbear/extension';
import { nodeTransport } from 'forbear/node';
import * as redis from 'forbear/redis';
import { virtualClock } from 'forbear/testing';

export const others = [adapters, redis];
export const dropIn: typeof fetch = createFetch({ transport: nodeTransport(), clock: virtualClock() });
export const wakeAt: number | undefined = (await crawl([], { store: extensionStore() })).wakeAt;
export const added: number = await extensionCrawler({ onPage: (response) => response.text() }).add([]);

// @ts-expect-error The option is `attempts`.
createFetch({ retry: { atempts: 3 } });
