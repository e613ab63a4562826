import { type Glue, instantiate } from '../generated/glue.js';
import { compile } from './compile.js';

/**
 * The collector cannot see what a dropped engine holds inside wasm memory, so it frees that late, or never, and the
 * memory only grows. It does see whole instances. So each serves this many engines, and goes with the last of them.
 */
const ENGINES_PER_INSTANCE = 1000;

let module: WebAssembly.Module | undefined;
let current: Instance | undefined;

export class Instance {
  readonly glue: Glue;
  engines = 0;
  readonly #encoder = new TextEncoder();
  #sent: Float64Array = new Float64Array(0);
  #url: Uint8Array = new Uint8Array(0);

  constructor() {
    module ??= compile();
    this.glue = instantiate(module);
  }

  /** The numbers of the last send. Each view is made again when the memory has grown. */
  lastSent(): Float64Array {
    if (this.#sent.length === 0) this.#sent = new Float64Array(this.glue.memory.buffer, this.glue.sentAddress(), 9);
    return this.#sent;
  }

  /** Writes a URL for `admitPlain`, if it is ASCII and fits. */
  putUrl(url: string): boolean {
    if (this.#url.length === 0) this.#url = new Uint8Array(this.glue.memory.buffer, this.glue.urlAddress(), 1024);
    const { read, written } = this.#encoder.encodeInto(url, this.#url);
    return read === url.length && written === read;
  }
}

/** The module's functions. It starts on first use, synchronously, so importing costs nothing. */
export function wasm(): Glue {
  current ??= new Instance();
  return current.glue;
}

/** The instance in which to make one more engine. */
export function instanceForEngine(): Instance {
  if (!current || current.engines === ENGINES_PER_INSTANCE) current = new Instance();
  current.engines += 1;
  return current;
}
