import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KeySet } from '../../crawl/key-set.js';
import { checkFormat, FILES, readState } from '../../node/store/layout.js';
import { describeChanges } from '../changes.js';
import { EXIT, InputError } from '../errors.js';
import type { Command } from '../flags.js';
import { count, plural, printable } from '../format.js';
import { junkLines } from '../junk.js';
import { changesIn } from '../report/changes.js';
import { groupFailures } from '../report/failures.js';
import { readLog } from '../report/log.js';
import { type ReportData, renderReport } from '../report/page.js';
import { phaseRows, timerFlags } from '../report/sections.js';
import { Tally } from '../report/tally.js';
import { suggestTimers } from '../report/timers.js';

const flags = {
  out: { short: 'o', value: 'FILE', help: 'where to write the page (DIR/report.html)' },
} as const;

export function writeReport(dir: string, path = join(dir, 'report.html')): ReportData & { path: string } {
  checkFormat(dir);
  const { done, failed, pending, junk } = readState(dir);
  const tally = new Tally(readLog(join(dir, FILES.attempts)));
  const queued = new KeySet();
  for (const { key } of pending) queued.add(key);
  const data = {
    dir,
    done: done.size,
    pending: queued.size,
    failures: groupFailures(failed.values()),
    junk,
    tally,
    changes: changesIn(dir, failed),
  };
  const page = renderReport(data);
  try {
    writeFileSync(path, page);
  } catch (cause) {
    throw new InputError(`cannot write the report: ${(cause as Error).message}`, { cause });
  }
  return { ...data, path };
}

export const report: Command<typeof flags> = {
  argument: 'DIR',
  summary: 'Writes one HTML page about a run, and suggests timers.\nThe run may still be under way.',
  flags,
  async run(dir, values) {
    const { done, pending, failures, junk, tally, changes, path } = writeReport(dir, values.out);
    const failed = failures.reduce((sum, { total }) => sum + total, 0);
    const lines = [
      `${count(done)} done, ${count(failed)} failed, ${count(pending)} pending, in ${plural(tally.attempts, 'attempt')}.`,
      ...junkLines(junk.counts()).map(printable),
    ];
    if (changes) lines.push(`The last refresh: ${describeChanges(changes.counts)}.`);
    const timers = suggestTimers(tally.healthy);
    if (timers) {
      const rows = phaseRows(tally.healthy).map((row) =>
        row.map((cell, at) => (at ? cell.padStart(9) : cell.padEnd(17))).join(''),
      );
      lines.push('', ...rows, '', 'Suggested timers:', `  ${timerFlags(timers)}`, '');
    }
    process.stdout.write(`${lines.join('\n')}\nWrote ${printable(path)}\n`);
    return EXIT.done;
  },
};
