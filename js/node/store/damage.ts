// Lines that cannot be what was written. Each is passed over, copied to a file of its own, and told of once.
import { join } from 'node:path';
import { type Cursor, Journal, readJournal } from './journal.js';

const DAMAGED_FILE = 'damaged.jsonl';
const MOST_TOLD = 10;

/** A line of damaged.jsonl. */
interface DamagedLine {
  file: string;
  line: number;
  problem: string;
  text: string;
}

export class Damage {
  #lines: DamagedLine[] = [];
  readonly #kept: DamagedLine[] = [];

  /** Follows the reading of a file. `onText` gets whatever is no record, even if it is only torn. */
  cursor(file: string, onText?: (text: string, isWhole: boolean) => void): Cursor {
    const cursor: Cursor = {
      line: 0,
      onUnreadable: (text, isWhole) => {
        // Zero bytes are a power cut's.
        if (/^[\s\0]*$/.test(text)) return;
        if (isWhole) this.#lines.push({ file, line: cursor.line, problem: 'it is not JSON', text });
        onText?.(text, isWhole);
      },
    };
    return cursor;
  }

  /** Whether a record has no flaw. One that has is noted. */
  passes(file: string, line: number, record: object, flaw: string | undefined): boolean {
    if (flaw) this.#lines.push({ file, line, problem: flaw, text: JSON.stringify(record) });
    return !flaw;
  }

  /** Copies the lines that an earlier run has not. Call it before their file is rewritten. Returns whether any was damaged. */
  keep(dir: string): boolean {
    if (this.#lines.length === 0) return false;
    const path = join(dir, DAMAGED_FILE);
    const nameOf = ({ file, line, text }: DamagedLine): string => `${file} ${line} ${text}`;
    const known = new Set(Array.from(readJournal<DamagedLine>(path), nameOf));
    const fresh = this.#lines.filter((each) => !known.has(nameOf(each)));
    this.#lines = [];
    const journal = new Journal(path);
    try {
      for (const each of fresh) {
        journal.add(each);
        this.#kept.push(each);
      }
    } finally {
      journal.close();
    }
    return true;
  }

  warnings(dir: string): string[] {
    const told = this.#kept.slice(0, MOST_TOLD).map(({ file, line, problem }) => {
      const why = problem.replace(/\p{C}/gu, '?');
      return `${join(dir, file)}, line ${line}, is damaged (${why}). It is set aside in ${DAMAGED_FILE}, and the run goes on without it`;
    });
    const more = this.#kept.length - told.length;
    return more > 0 ? [...told, `${more} more damaged lines are in ${join(dir, DAMAGED_FILE)}`] : told;
  }
}
