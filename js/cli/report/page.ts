// One HTML page that loads nothing and runs nothing.
import { basename, resolve } from 'node:path';
import type { JunkTally } from '../../crawl/junk.js';
import { count, dateTime, duration, percent, plural } from '../format.js';
import { changesSection, type Found } from './changes.js';
import { type FailureGroup, failuresSection } from './failures.js';
import { Html, html } from './html.js';
import { junkSection } from './junk.js';
import { hostsSection, latencySection, outcomesSection, proxiesSection, rescuesSection } from './sections.js';
import { STYLE } from './style.js';
import type { Tally } from './tally.js';

export interface ReportData {
  dir: string;
  done: number;
  pending: number;
  failures: FailureGroup[];
  junk: JunkTally;
  tally: Tally;
  changes?: Found;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function tiles({ done, pending, failures, junk, tally }: ReportData): Html {
  const junkUrls = sum(junk.groups().map(({ total }) => total));
  const failed = sum(failures.map(({ total }) => total));
  const total = done + failed + pending;
  const rescues = [...tally.rescues.values()];
  const tile = (name: string, value: number, note: string, kind = ''): Html =>
    html`<div class="${value > 0 && kind}"><dt>${name}</dt><dd><b>${count(value)}</b>${note}</dd></div>`;
  return html`<dl class="tiles">
${tile('Done', done, `${percent(total > 0 ? done / total : 0)} of ${plural(total, 'URL')}`, 'good')}
${tile('Failed', failed, `${count(sum(failures.map(({ retryable }) => retryable)))} worth retrying`, 'bad')}
${junkUrls > 0 && tile('Junk', junkUrls, 'not the page that was wanted', 'bad')}
${pending > 0 && tile('Pending', pending, 'the run is not finished')}
${tile('Rescued', sum(rescues.map(({ rescued }) => rescued)), `by ${plural(sum(rescues.map(({ retries }) => retries)), 'retry', 'retries')}`)}
${tile('Attempts', tally.attempts, `to ${plural(tally.hosts.size, 'host')}`)}
</dl>`;
}

export function renderReport(data: ReportData): string {
  const { dir, tally, failures } = data;
  const title = `forbear: ${basename(resolve(dir))}`;
  const runs = tally.starts.length > 1 ? `, over ${count(tally.starts.length)} runs` : '';
  const when =
    tally.firstAt === undefined
      ? 'Nothing has been sent yet.'
      : `Started ${dateTime(tally.firstAt)}. Ran for ${duration(tally.runningMs)}${runs}.`;
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><style>${new Html(STYLE)}</style></head>
<body><h1>${title}</h1><p class="soft">${when}</p>
${tiles(data)}
${data.changes !== undefined && changesSection(data.changes)}
${tally.attempts > 0 && [outcomesSection(tally), hostsSection(tally), proxiesSection(tally), rescuesSection(tally), latencySection(tally)]}
${junkSection(data.junk)}
${failuresSection(dir, failures)}
</body></html>
`.markup;
}
