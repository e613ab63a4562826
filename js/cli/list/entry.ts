/** A request as a list gives it. Only JSON records have more than a URL and `data`. */
export interface ListJob {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  idempotent?: boolean;
  identity?: string;
  key?: string;
  data?: unknown;
}

/** Something to tell the user about one line. */
export interface Remark {
  line: number;
  message: string;
  /** What the line holds. */
  text: string;
  /** The line should have given a URL, and gave none. */
  bad: boolean;
}

export interface ListOptions {
  /** The file's name, for messages. Its ending settles a doubt between a table and plain text. */
  name: string;
  /** The URL column's name, or its number from 1. */
  column?: string | undefined;
  /** Whether the other columns or fields become each job's `data`. */
  keepsData?: boolean;
  onRemark(remark: Remark): void;
}

/** How many rows are looked at to learn a list's layout. Fewer do, if more would mean waiting for a pipe. */
export const SAMPLE_ROWS = 100;
