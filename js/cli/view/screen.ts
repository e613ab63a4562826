// A terminal with a log that scrolls, and below it a panel that is drawn again in place.
import type { WriteStream } from 'node:tty';

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Tone = keyof typeof COLOURS;
export type Paint = (tone: Tone | undefined, text: string) => string;

export function painter(stream: WriteStream): Paint {
  const coloured = stream.isTTY && stream.hasColors();
  return (tone, text) => (coloured && tone && text ? `\x1b[${COLOURS[tone]}m${text}\x1b[0m` : text);
}

const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';

export class Screen {
  readonly #stream: WriteStream;
  #height = 0;
  #log = '';

  constructor(stream: WriteStream) {
    this.#stream = stream;
  }

  get columns(): number {
    return this.#stream.columns || 80;
  }

  get rows(): number {
    return this.#stream.rows || 24;
  }

  /** The line appears with the next `draw`. */
  log(line: string): void {
    this.#log += `${line}\n`;
  }

  /** One write that leaves no mode set, so that even `kill -9` leaves the terminal as it was. */
  draw(panel: string[]): void {
    const lines = panel.slice(0, this.rows - 1);
    const erase = this.#height > 0 ? `\r\x1b[${this.#height}A\x1b[J` : '';
    const drawn = lines.length > 0 ? `${WRAP_OFF}${lines.join('\n')}\n${WRAP_ON}` : '';
    this.#stream.write(erase + this.#log + drawn);
    this.#log = '';
    this.#height = lines.length;
  }
}
