// A worker whose crawler takes its options from the test, through the manifest, and its commands by message.
import { extensionCrawler } from 'forbear/extension';

const errors = [];
let crawler;
try {
  const { failOnProgress, ...options } = JSON.parse(chrome.runtime.getManifest().description ?? '{}');
  crawler = extensionCrawler({
    ...options,
    onError: (error) => errors.push(error.message),
    onProgress({ done }) {
      if (failOnProgress && done > 0) throw new Error('the callback broke');
    },
  });
} catch (error) {
  errors.push(error.message);
}

chrome.runtime.onMessage.addListener(([method, argument], _sender, respond) => {
  Promise.resolve(method === 'errors' ? errors : crawler[method](argument)).then(respond, (error) =>
    respond(error.message),
  );
  return true;
});
