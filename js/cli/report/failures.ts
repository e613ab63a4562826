// The part of the report that comes from failed.jsonl and evidence/.
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import type { Failure } from '../../crawl/store.js';
import { parseUrl } from '../../crawl/task.js';
import { readFailures } from '../../node/store/layout.js';
import { commandLine, count, dateTime, plural, shorten } from '../format.js';
import { failureReason } from '../view/words.js';
import { type Html, html, table } from './html.js';

/** Shared among the reasons, so that a flood of 404s cannot hide the one block page. */
const FAILURES_SHOWN = 300;
const EVIDENCE_BYTES_SHOWN = 4096;
const URL_CHARACTERS_SHOWN = 300;

export interface FailureGroup {
  reason: string;
  total: number;
  retryable: number;
  /** The earliest time at which one of those may be tried. */
  dueAt: number;
  /** How many are on each host. */
  hosts: Map<string, number>;
  examples: Failure[];
}

/** The largest group first. */
export function groupFailures(failures: Iterable<Failure>): FailureGroup[] {
  const groups = new Map<string, FailureGroup>();
  for (const failure of failures) {
    const group: FailureGroup = groups.get(failure.reason) ?? {
      reason: failure.reason,
      total: 0,
      retryable: 0,
      dueAt: Number.POSITIVE_INFINITY,
      hosts: new Map(),
      examples: [],
    };
    groups.set(failure.reason, group);
    group.total += 1;
    if (failure.retryable) group.retryable += 1;
    if (failure.retryable) group.dueAt = Math.min(group.dueAt, failure.notBefore ?? 0);
    const host = parseUrl(failure.url)?.host;
    if (host) group.hosts.set(host, (group.hosts.get(host) ?? 0) + 1);
    if (group.examples.length < FAILURES_SHOWN) group.examples.push(failure);
  }
  return [...groups.values()].sort((a, b) => b.total - a.total);
}

/** For a folder whose run has ended, when failed.jsonl holds nothing stale. */
export const failuresIn = (dir: string): FailureGroup[] => groupFailures(readFailures(dir, new Set()).values());

/** The start of an evidence file. A record cannot make the report quote a file from elsewhere. */
function excerpt(dir: string, file: string): string {
  if (!/^evidence\/\w[\w.-]*$/.test(file)) return '(not a file in evidence/)';
  let fd: number | undefined;
  try {
    fd = openSync(join(dir, file), constants.O_RDONLY | constants.O_NOFOLLOW);
    const bytes = Buffer.alloc(EVIDENCE_BYTES_SHOWN);
    const size = readSync(fd, bytes);
    const more = fstatSync(fd).size - size;
    return bytes.toString('utf8', 0, size) + (more > 0 ? `\n… and ${plural(more, 'more byte')}` : '');
  } catch {
    return '(the file cannot be read)';
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

function row(dir: string, failure: Failure) {
  const { url, evidence, error, attempts, notBefore } = failure;
  return [
    html`<code class="url">${shorten(url, URL_CHARACTERS_SHOWN)}</code>
${error && html`<div class="soft">${shorten(error, URL_CHARACTERS_SHOWN)}</div>`}
${evidence && html`<details><summary>${evidence}</summary><pre>${excerpt(dir, evidence)}</pre></details>`}`,
    html`${failureReason(failure)}${notBefore !== undefined && html`<div class="soft">not before ${dateTime(notBefore)}</div>`}`,
    attempts,
  ];
}

export function failuresSection(dir: string, groups: FailureGroup[]): Html {
  if (groups.length === 0) return html`<section><h2>Failed URLs</h2><p class="soft">None.</p></section>`;
  const share = Math.ceil(FAILURES_SHOWN / groups.length);
  const lists = groups.map(({ reason, total, retryable, examples }, index) => {
    const rows = examples.slice(0, share).map((failure) => row(dir, failure));
    const worth = retryable === 0 ? 'asking again will not help' : `${count(retryable)} worth retrying`;
    return html`<details class="group"${(total <= 5 || (index === 0 && total <= 20)) && html` open`}><summary><b>${reason}</b>: ${plural(total, 'URL')}, ${worth}</summary>
${table(['URL and evidence', 'Reason', '#Attempts'], rows)}
${total > rows.length && html`<p class="soft">And ${count(total - rows.length)} more in failed.jsonl.</p>`}</details>`;
  });
  const retry = groups.some(({ retryable }) => retryable > 0);
  return html`<section><h2>Failed URLs</h2>
${retry && html`<p class="soft">Dead letters may work later: <code>${commandLine('retry', dir)}</code></p>`}
${lists}</section>`;
}
