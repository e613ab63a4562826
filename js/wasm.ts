import { compile } from './compile.js';
import * as glue from './generated/glue.js';

export type Wasm = typeof glue;

let memory: WebAssembly.Memory | undefined;
let sent: Float64Array = new Float64Array(0);

/** The engine's exports. The module starts on first use, synchronously, so importing costs nothing. */
export function wasm(): Wasm {
  memory ??= glue.initSync({ module: compile() }).memory;
  return glue;
}

/** The numbers of the last send. The view is made again when the memory has grown. */
export function lastSent(): Float64Array {
  if (sent.length === 0 && memory) sent = new Float64Array(memory.buffer, glue.sentAddress(), 9);
  return sent;
}
