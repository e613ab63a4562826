import type { LogRecord } from '../../crawl/store.js';
import { readJournal } from '../../node/store/journal.js';
import type { Reason } from '../../types.js';

/** Each record with the number of its run, since the ids of attempts start again in each. */
function* byRun(path: string): Generator<[number, LogRecord]> {
  let run = 0;
  for (const record of readJournal<LogRecord>(path)) {
    if (record.type === 'start') run += 1;
    yield [run, record];
  }
}

/** The records of attempts.jsonl, in which an attempt that was accepted and then withdrawn or cut is the failure that it was. */
export function* readLog(path: string): Generator<LogRecord> {
  const withdrawn = new Map<string, Reason>();
  for (const [run, record] of byRun(path)) {
    if (record.type === 'withdrawn') withdrawn.set(`${run} ${record.id}`, record.reason);
    if (record.type === 'body_end' && record.resumedAfter) withdrawn.set(`${run} ${record.id}`, record.resumedAfter);
  }

  for (const [run, record] of byRun(path)) {
    const reason = record.type === 'attempt' && withdrawn.get(`${run} ${record.id}`);
    if (!reason) yield record;
    else if (reason === 'body_cut' || reason === 'timeout')
      yield { ...record, action: 'retry_now', reason, fault: reason };
    else yield { ...record, action: reason === 'blocked' ? 'wait' : 'give_up', reason };
  }
}
