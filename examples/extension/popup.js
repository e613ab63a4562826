import { extensionStore } from 'forbear/extension';

const MOST_ROWS = 100;
const WORDS = {
  server_wait: 'asked us to wait',
  rate_limited: 'rate limited',
  breaker_open: 'host is down',
  quota_spent: 'quota used up',
  blocked: 'blocked us',
  login_required: 'needs a sign-in',
};
/** Waits that the server asked for, which nothing cuts short. */
const ASKED = ['server_wait', 'quota_spent'];

const store = extensionStore();
const $ = (selector) => document.querySelector(selector);
const words = (reason) => WORDS[reason] ?? reason.replaceAll('_', ' ');
const clock = (seconds) =>
  seconds < 7200
    ? `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, '0')}`
    : `${Math.round(seconds / 3600)} h`;

const mayWork = ({ retryable, reason, status }) => retryable || reason === 'login_required' || status === 401;

function say(text, isError = false) {
  $('#message').textContent = text;
  $('#message').classList.toggle('error', isError);
}

/** A cell is its text, or the `tag` and properties of an element. One that stays is reused, and keeps its focus. */
function showCell(item, column, given) {
  const { tag, ...properties } = typeof given === 'string' ? { tag: 'span', textContent: given, title: given } : given;
  const old = item.children[column];
  const cell = old?.localName === tag ? old : document.createElement(tag);
  if (!old) item.append(cell);
  else if (old !== cell) old.replaceWith(cell);
  for (const [name, value] of Object.entries(properties)) if (cell[name] !== value) cell[name] = value;
}

function showList(section, rows) {
  const shown = rows.slice(0, MOST_ROWS);
  if (rows.length > MOST_ROWS) shown.push([`and ${rows.length - MOST_ROWS} more`, 'see the export']);
  const list = section.querySelector('ul');
  section.hidden = rows.length === 0;
  while (list.children.length > shown.length) list.lastChild.remove();
  for (const [index, cells] of shown.entries()) {
    const item = list.children[index] ?? list.appendChild(document.createElement('li'));
    while (item.children.length > cells.length) item.lastChild.remove();
    for (const [column, cell] of cells.entries()) showCell(item, column, cell);
  }
}

function pauseRow({ host, reason, waitMs, url }) {
  const button = (textContent) => ({
    tag: 'button',
    type: 'button',
    textContent,
    onclick: handler(() => tryNow(host)),
  });
  if (url) return [host, { tag: 'a', textContent: 'Sign in', href: url, target: '_blank' }, button('Go on')];
  const row = [host, `${words(reason)} · ${clock(Math.ceil(waitMs / 1000))} left`];
  return ASKED.includes(reason) ? row : [...row, button('Try now')];
}

function failureRow({ url, reason, cause = reason, status }) {
  return [url.replace(/^https?:\/\//, ''), status >= 400 ? `${words(cause)} (${status})` : words(cause)];
}

async function refresh() {
  const [status, failures] = await Promise.all([store.status(), store.failures()]);
  const { total, pending, paused } = status;
  const going = paused.some(({ url }) => url) ? 'Needs a sign-in' : 'You can close this window';
  $('#state').textContent = total === 0 ? '' : pending > 0 ? going : 'Finished';
  $('#progress').hidden = $('footer').hidden = total === 0;
  for (const name of ['done', 'failed', 'pending']) {
    $(`#${name}`).textContent = status[name].toLocaleString();
    $(`.bar .${name}`).style.flexGrow = status[name];
  }
  showList($('#paused'), paused.map(pauseRow));
  showList($('#dead'), failures.filter(mayWork).map(failureRow));
  showList($('#final'), failures.filter((each) => !mayWork(each)).map(failureRow));
}

async function send(command, details) {
  const { result, error } = await chrome.runtime.sendMessage({ command, ...details });
  if (error) throw new Error(error);
  return result;
}

async function add() {
  const urls = $('#urls').value.split(/\s+/).filter(Boolean);
  const bad = urls.find((url) => !/^https?:\/\//i.test(url) || !URL.canParse(url));
  if (bad) throw new Error(`“${bad}” is not an http or https URL. Nothing was added.`);
  const added = await send('add', { urls });
  $('#urls').value = '';
  return `Added ${added}${added < urls.length ? `; ${urls.length - added} already on the list` : ''}.`;
}

/** One line for each URL that has ended: its page, or why it failed. */
async function exportAll() {
  const lines = [];
  for await (const { url, response } of store.pages())
    lines.push(new Blob([JSON.stringify({ url, status: response.status, body: await response.text() }), '\n']));
  for (const { url, status, reason } of await store.failures())
    lines.push(`${JSON.stringify({ url, status, reason })}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: 'application/jsonl' }));
  Object.assign(document.createElement('a'), { href, download: 'crawl.jsonl' }).click();
  return `Exported ${lines.length} to crawl.jsonl.`;
}

async function retry() {
  await send('retry');
  const left = (await store.failures()).filter(({ retryable, notBefore }) => retryable && notBefore > Date.now());
  return left.length > 0 ? `${left.length} left out: the host's pause is still too long.` : 'Queued again.';
}

async function tryNow(host) {
  return (await send('tryNow', { host })) ? `Trying ${host} now.` : `${host} asked us to wait, so nothing was sent.`;
}

async function clear() {
  if (confirm('Stop the crawl, and delete its URLs and pages?')) await send('clear');
}

const handler = (action) => async (event) => {
  event.preventDefault();
  const button = event.submitter ?? event.target;
  button.disabled = true;
  await action().then(
    (text) => say(text ?? ''),
    (error) => say(error.message, true),
  );
  button.disabled = false;
  await refresh();
};

$('#add').onsubmit = handler(add);
$('#retry').onclick = handler(retry);
$('#export').onclick = handler(exportAll);
$('#clear').onclick = handler(clear);

for (;;) {
  await refresh().catch((error) => say(error.message, true));
  await new Promise((resolve) => setTimeout(resolve, 500));
}
