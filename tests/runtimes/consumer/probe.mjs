// Runs inside each runtime. It makes the calls of each case and says what came of them; the test does the judging.
import { attemptsOf, crawl, createFetch } from 'forbear';

async function call(fetch, { url, init, asRequest, abortAfterMs }) {
  const controller = new AbortController();
  const timer = abortAfterMs && setTimeout(() => controller.abort(new RangeError('enough')), abortAfterMs);
  const options = { ...init, signal: controller.signal };
  try {
    const response = await (asRequest ? fetch(new Request(url, options)) : fetch(url, options));
    const copy = response.clone();
    return {
      isResponse: response instanceof Response,
      status: response.status,
      url: copy.url,
      redirected: copy.redirected,
      text: await response.text(),
      attempts: attemptsOf(response).length,
    };
  } catch (error) {
    return { error: error.name, message: error.message, reason: error.reason, timer: error.timer };
  } finally {
    clearTimeout(timer);
  }
}

async function run({ options, calls, urls }) {
  if (urls) {
    const pages = [];
    const summary = await crawl(urls, { ...options, onPage: async (response) => pages.push(await response.text()) });
    return [{ ...summary, pages: pages.sort() }];
  }
  const fetch = createFetch(options);
  const results = [];
  for (const each of calls) results.push(await call(fetch, each));
  return results;
}

export const probe = (cases, transport) =>
  Promise.all(cases.map((each) => run({ ...each, options: { ...each.options, transport } })));
