import { extensionCrawler } from 'forbear/extension';

const showBadge = (text) => chrome.action.setBadgeText({ text });

let wantsLogin = false;

// At the top level: the browser runs this file again each time that it wakes the worker.
const crawler = extensionCrawler({
  onProgress: ({ pending }) => showBadge(wantsLogin ? '!' : pending > 999 ? '999+' : `${pending || ''}`),
  onEvent({ type, action }) {
    if (type === 'login_expired') showBadge('!');
    wantsLogin = type === 'login_expired' || (wantsLogin && action !== 'accept');
  },
  onError(error) {
    console.error(error);
    showBadge('!');
  },
});

const commands = {
  add: ({ urls }) => crawler.add(urls),
  retry: () => crawler.retryFailed(),
  tryNow: ({ host }) => crawler.tryNow(host),
  clear: () => crawler.clear().then(() => showBadge('')),
};

chrome.runtime.onMessage.addListener((message, _sender, respond) => {
  commands[message.command](message).then(
    (result) => respond({ result }),
    (error) => respond({ error: error.message }),
  );
  return true;
});
