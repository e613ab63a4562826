// A run's last lines: what was got, what is missing and why, and the one command to run next.
import { join } from 'node:path';
import { FILES } from '../node/store/layout.js';
import { describeChanges } from './changes.js';
import { EXIT } from './errors.js';
import { commandLine, count, dateTime, duration, plural, printable, wrap } from './format.js';
import { junkGroups, junkLines, junkTotal } from './junk.js';
import { isProxyFault } from './proxy-health.js';
import { type FailureGroup, failuresIn } from './report/failures.js';
import type { Ending } from './session.js';
import { whyFailed } from './view/words.js';

const REASONS_SHOWN = 5;
/** The columns of a line's label, such as `  Failed  `. */
const MARGIN = 10;

export interface Closing {
  json?: boolean | undefined;
  badLines?: number;
  /** What to do after a stop. */
  toGoOn: string;
}

function describeGroup({ reason, total, hosts, examples }: FailureGroup): string {
  const [first] = [...hosts].sort(([, a], [, b]) => b - a);
  const where =
    first && !examples.every(isProxyFault)
      ? ` on ${first[0]}${hosts.size > 1 ? ` and ${plural(hosts.size - 1, 'other host')}` : ''}`
      : '';
  const cause = examples.every(({ cause }) => cause === examples[0]?.cause) ? examples[0]?.cause : undefined;
  return `${count(total)} ${reason}${where}${whyFailed(reason, cause)}`;
}

function missing(dir: string, groups: FailureGroup[]): string[] {
  const more = groups.length > REASONS_SHOWN ? [`and ${plural(groups.length - REASONS_SHOWN, 'other reason')}`] : [];
  const lines = [
    ...groups.slice(0, REASONS_SHOWN).map(describeGroup),
    ...more,
    `all listed in ${join(dir, FILES.failed)}`,
  ];
  return lines.map((line, at) => `  ${at === 0 ? 'Failed ' : '       '} ${line}`);
}

function next(dir: string, groups: FailureGroup[]): string {
  const retryable = groups.reduce((sum, group) => sum + group.retryable, 0);
  if (retryable === 0)
    return `${commandLine('report', dir)}  (${groups.length > 0 ? 'asking again will not help; this shows the evidence' : 'to see how it went'})`;
  if (groups.find((group) => group.retryable > 0)?.reason === 'login_required')
    return `${commandLine('retry', dir)}  (sign in again, and add the new -H or --cookies)`;
  const dueAt = Math.min(...groups.map((group) => group.dueAt));
  return `${commandLine('retry', dir)}  (${count(retryable)} may work ${dueAt > Date.now() ? `after ${dateTime(dueAt)}` : 'later'})`;
}

/** Breaks a line between words, and keeps the margin clear. A command is left whole, so that it can be copied. */
export function fit(line: string, columns: number): string[] {
  if (line.length <= columns) return [line];
  if (!line.startsWith(' ')) return wrap(line, columns);
  const [, command, rest = line.slice(MARGIN)] = /^ {2}Next +(.*forbear .*) {2}(\(.*\))$/.exec(line) ?? [];
  const parts = [...(command ? [command] : []), ...wrap(rest, columns - MARGIN)];
  return parts.map((part, at) => (at === 0 ? line.slice(0, MARGIN) : ' '.repeat(MARGIN)) + part);
}

/** Prints the summary, and gives the exit code. */
export function conclude(dir: string, ending: Ending, { json, badLines = 0, toGoOn }: Closing): number {
  const { total, done, failed, pending, wakeAt, interrupted, isOutOfTime, doneBefore, elapsedMs } = ending;
  const { changed, unchanged, resent, gone, junk } = ending;
  const isStopped = interrupted || isOutOfTime;
  if (json) {
    const summary = { type: 'summary', total, done, failed, pending, wakeAt, badLines, interrupted, elapsedMs };
    const changes = { new: ending.new, changed, unchanged, resent, gone };
    process.stdout.write(`${JSON.stringify({ ...summary, ...changes, junk })}\n`);
    if (isStopped) process.stderr.write(`Stopped. ${printable(toGoOn)}\n`);
  } else {
    const groups = failed > 0 ? failuresIn(dir) : [];
    const counts = [
      `${count(done)} of ${plural(total, 'URL')} done${doneBefore > 0 ? ` (${count(done - doneBefore)} in this run)` : ''}`,
      `${count(failed)} failed`,
      pending > 0 && `${count(pending)} pending`,
      badLines > 0 && `${plural(badLines, 'bad line')} skipped`,
    ];
    const how = interrupted ? 'Stopped after' : isOutOfTime ? 'Stopped at --max-time, after' : 'Finished in';
    const lines = [
      '',
      `${how} ${duration(elapsedMs)}: ${counts.filter(Boolean).join(', ')}.${junk ? ` ${plural(junkTotal(junkGroups(junk)), 'URL')} gave junk.` : ''}`,
      unchanged !== undefined && `  Refresh ${describeChanges(ending)}`,
      done > 0 && `  Pages   ${join(dir, FILES.pages)}, listed in ${FILES.results}`,
      ...(failed > 0 ? missing(dir, groups) : []),
      ...junkLines(junk),
      (wakeAt ?? 0) > Date.now() && `  Pending nothing more can be sent before ${dateTime(wakeAt ?? 0)}`,
      `  Next    ${isStopped ? toGoOn : next(dir, groups)}`,
    ];
    const columns = process.stdout.columns || Number.POSITIVE_INFINITY;
    process.stdout.write(
      `${lines.flatMap((line) => (line === false ? [] : fit(printable(line), columns))).join('\n')}\n`,
    );
  }
  if (isStopped) return interrupted ? EXIT.interrupted : EXIT.outOfTime;
  return failed + badLines > 0 ? EXIT.someFailed : EXIT.done;
}
