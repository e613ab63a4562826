// The live view's panel, and the line that stands for it in a pipe.
import { stripVTControlCharacters } from 'node:util';
import { count, dateTime, duration, fill, plural, printable, shorten, wrap } from '../format.js';
import type { ProxyHealth } from '../proxy-health.js';
import type { Paint } from './screen.js';
import type { Status } from './watch.js';
import { safeToStop, urlsBehind, whyPaused } from './words.js';

const HOSTS_SHOWN = 5;
const PROXIES_SHOWN = 5;
const BAR_COLUMNS = { least: 8, most: 40 };

const wholeSeconds = (ms: number): string => (ms < 1000 ? '1 s' : duration(Math.ceil(ms / 1000) * 1000));

function position({ done, failed, total, growing }: Status): string {
  return `${count(done + failed)} of ${count(total)}${growing ? '+' : ''}`;
}

function speed({ perSecond, leftMs, pending }: Status): string[] {
  const rate = `${perSecond < 10 ? perSecond.toFixed(1) : count(perSecond)}/s`;
  return leftMs === undefined || pending === 0 ? [rate] : [rate, `about ${wholeSeconds(leftMs)} left`];
}

function bar({ done, failed, total }: Status, columns: number, paint: Paint): string {
  const settled = total > 0 ? Math.floor(((done + failed) / total) * columns) : 0;
  const red = failed > 0 ? Math.min(settled, Math.ceil((failed / total) * columns)) : 0;
  return (
    paint('green', '█'.repeat(settled - red)) +
    paint('red', '▓'.repeat(red)) +
    paint('dim', '░'.repeat(columns - settled))
  );
}

const proxiesDown = (proxies: ProxyHealth[]): string =>
  `${count(proxies.filter(({ isDown }) => isDown).length)} of ${plural(proxies.length, 'proxy', 'proxies')} down`;

export function panel(status: Status, now: number, columns: number, paint: Paint): string[] {
  const { done, failed, pending, paused, alerts, offline, elapsedMs, proxies = [] } = status;
  // Sized by the total, not by the text beside it, so that it does not change its length from frame to frame.
  const room = columns - 2 * count(status.total).length - 44;
  const barColumns = Math.max(BAR_COLUMNS.least, Math.min(BAR_COLUMNS.most, room));
  const counts = [
    paint('green', `${count(done)} done`),
    paint(failed > 0 ? 'red' : undefined, `${count(failed)} failed`),
    `${count(pending)} to go`,
    paint('dim', `${wholeSeconds(elapsedMs)} so far`),
  ];
  const row = (parts: string[]): string[] =>
    fill(parts, ' · ', columns, (text) => stripVTControlCharacters(text).length);
  const lines = [
    '',
    ...row([`${bar(status, barColumns, paint)}  ${position(status)}`, ...speed(status)]),
    ...row(counts),
  ];
  const add = (label: string, tone: 'red' | 'yellow' | 'green', text: string): void => {
    for (const [at, line] of wrap(printable(text), columns - 8).entries())
      lines.push(`${paint(tone, (at === 0 ? label : '').padEnd(7))} ${shorten(line, columns - 8)}`);
  };

  if (offline) add('offline', 'red', 'no host can be reached; waiting for the network');
  const shown = paused.slice(0, HOSTS_SHOWN);
  const hostColumns = Math.min(Math.max(...shown.map(({ host }) => host.length)), Math.max(15, columns - 52));
  for (const { host, reason, until, behind } of shown) {
    const left = wholeSeconds(until - now).padStart(4);
    add('paused', 'yellow', `${shorten(host, hostColumns).padEnd(hostColumns)}  ${left} more: ${whyPaused(reason)}`);
    if (behind) add('', 'yellow', `until ${dateTime(until)}, with ${urlsBehind(behind)} behind it`);
  }
  if (paused.length > shown.length) add('', 'yellow', `and ${plural(paused.length - shown.length, 'other host')}`);
  if (paused.some(({ behind }) => behind))
    lines.push(...wrap(safeToStop(paused), columns).map((line) => paint('dim', line)));
  for (const { name, isDown, answers, failures } of proxies.slice(0, PROXIES_SHOWN)) {
    const tally = `${count(answers)} answered, ${count(failures)} failed`;
    add('proxy', isDown ? 'red' : 'green', `${name}  ${isDown ? 'down' : 'well'}: ${tally}`);
  }
  if (proxies.length > PROXIES_SHOWN)
    add('', 'yellow', `and ${count(proxies.length - PROXIES_SHOWN)} more; ${proxiesDown(proxies)}`);
  for (const alert of alerts) add('alert', 'red', alert);
  return lines;
}

export function progressLine(status: Status): string {
  const paused = status.paused.length > 0 ? [`${plural(status.paused.length, 'host')} paused`] : [];
  const down = status.proxies?.some(({ isDown }) => isDown) ? [proxiesDown(status.proxies)] : [];
  return [position(status), `${count(status.failed)} failed`, ...speed(status), ...paused, ...down].join(', ');
}
