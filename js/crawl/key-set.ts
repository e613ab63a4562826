import { keyOf } from './key.js';

const WORDS = 3;
const FULLEST = 0.75;

/** By character code: the value of a hexadecimal digit in lower case, or -1. Random digits would defeat a branch. */
const DIGITS = Int8Array.from({ length: 128 }, (_, code) => '0123456789abcdef'.indexOf(String.fromCharCode(code)));

/** Reads a default key into `words`, or says that it is none. Every key of a resumed run comes here several times. */
function readHex(key: string, words: Uint32Array): boolean {
  if (key.length !== 8 * WORDS) return false;
  for (let at = 0, word = 0; at < key.length; at++) {
    const digit = DIGITS[key.charCodeAt(at)] ?? -1;
    if (digit < 0) return false;
    word = (word << 4) | digit;
    words[at >> 3] = word;
  }
  return true;
}

/**
 * A set of job keys at 16 to 32 bytes each, outside the garbage-collected heap. A `Set` of strings takes several times
 * that, and holds at most 16 million. A key of the user's own is kept as its hash.
 */
export class KeySet {
  size = 0;
  /** Open addressing. A slot whose first word is 0 is empty. */
  #slots = new Uint32Array(WORDS * 64);
  readonly #words = new Uint32Array(WORDS);

  has(key: string): boolean {
    return this.#slots[this.#find(this.#read(key), 0)] !== 0;
  }

  /** Returns whether it is new. */
  add(key: string): boolean {
    const words = this.#read(key);
    if (!this.#put(words, 0)) return false;
    this.size += 1;
    if (this.size * WORDS <= this.#slots.length * FULLEST) return true;
    const old = this.#slots;
    this.#slots = new Uint32Array(old.length * 2);
    for (let at = 0; at < old.length; at += WORDS) if (old[at] !== 0) this.#put(old, at);
    return true;
  }

  #read(key: string): Uint32Array {
    const words = this.#words;
    if (!readHex(key, words)) return this.#read(keyOf('', key, ''));
    // A user's key may look like a default one and yet not be random, so the word that picks the slot gets all three.
    words[0] =
      (words[0] as number) ^ Math.imul(words[1] as number, 0x85ebca6b) ^ Math.imul(words[2] as number, 0x9e3779b1);
    return words[0] === 0 ? this.#read(`${key}\0`) : words;
  }

  #put(words: Uint32Array, from: number): boolean {
    const at = this.#find(words, from);
    const isNew = this.#slots[at] === 0;
    for (let word = 0; word < WORDS; word++) this.#slots[at + word] = words[from + word] as number;
    return isNew;
  }

  /** Where the words at `from` are, or would go. */
  #find(words: Uint32Array, from: number): number {
    const slots = this.#slots;
    const [a, b, c] = [words[from] as number, words[from + 1], words[from + 2]];
    const share = (Math.imul(a, 0xc2b2ae35) >>> 0) / 2 ** 32;
    let at = Math.floor((share * slots.length) / WORDS) * WORDS;
    while (slots[at] !== 0 && (slots[at] !== a || slots[at + 1] !== b || slots[at + 2] !== c)) {
      at = (at + WORDS) % slots.length;
    }
    return at;
  }
}
