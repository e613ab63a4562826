import { type Glue, instantiate } from '../generated/glue.js';
import { compile } from './compile.js';

/**
 * The collector cannot see what a dropped engine holds inside wasm memory, so it frees that late, or never, and the
 * memory only grows. It does see whole instances. So each serves this many engines, and goes with the last of them.
 */
const ENGINES_PER_INSTANCE = 1000;

let module: WebAssembly.Module | undefined;
let current: Glue | undefined;
let engines = 0;

/** The module's functions. It starts on first use, synchronously, so importing costs nothing. */
export function wasm(): Glue {
  module ??= compile();
  current ??= instantiate(module);
  return current;
}

/** The instance in which to make one more engine. */
export function glueForEngine(): Glue {
  if (engines === ENGINES_PER_INSTANCE) [current, engines] = [undefined, 0];
  engines += 1;
  return wasm();
}
