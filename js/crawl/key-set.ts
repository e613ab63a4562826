import { keyOf } from './key.js';

const WORDS = 3;
const FULLEST = 0.75;
const DEFAULT_KEY = /^[\da-f]{24}$/;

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
    return this.#slots[this.#find(this.#read(key))] !== 0;
  }

  add(key: string): void {
    if (this.#put(this.#read(key))) this.size += 1;
    if (this.size * WORDS <= this.#slots.length * FULLEST) return;
    const old = this.#slots;
    this.#slots = new Uint32Array(old.length * 2);
    for (let at = 0; at < old.length; at += WORDS) if (old[at] !== 0) this.#put(old.subarray(at, at + WORDS));
  }

  #read(key: string): Uint32Array {
    const hex = DEFAULT_KEY.test(key) ? key : keyOf('', key, '');
    const word = (at: number): number => Number.parseInt(hex.slice(at, at + 8), 16);
    // A user's key may look like a default one and yet not be random, so the word that picks the slot gets all three.
    this.#words[0] = word(0) ^ Math.imul(word(8), 0x85ebca6b) ^ Math.imul(word(16), 0x9e3779b1);
    if (this.#words[0] === 0) return this.#read(`${key}\0`);
    this.#words[1] = word(8);
    this.#words[2] = word(16);
    return this.#words;
  }

  #put(words: Uint32Array): boolean {
    const at = this.#find(words);
    const isNew = this.#slots[at] === 0;
    this.#slots.set(words, at);
    return isNew;
  }

  /** Where these words are, or would go. */
  #find(words: Uint32Array): number {
    const slots = this.#slots;
    const share = (Math.imul(words[0] as number, 0xc2b2ae35) >>> 0) / 2 ** 32;
    let at = Math.floor((share * slots.length) / WORDS) * WORDS;
    while (slots[at] !== 0 && (slots[at] !== words[0] || slots[at + 1] !== words[1] || slots[at + 2] !== words[2])) {
      at = (at + WORDS) % slots.length;
    }
    return at;
  }
}
