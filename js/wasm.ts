import { WASM_BASE64 } from './generated/embedded.js';
import * as glue from './generated/glue.js';

export type Wasm = typeof glue;

let memory: WebAssembly.Memory | undefined;
let compiled: WebAssembly.Module | undefined;
let sent: Float64Array = new Float64Array(0);

/** For runtimes that refuse to compile bytes, and hand over a module instead. */
export function useModule(module: WebAssembly.Module): void {
  compiled = module;
}

function decode(base64: string): Uint8Array<ArrayBuffer> {
  const buffer = (globalThis as { Buffer?: { from(text: string, encoding: string): Uint8Array<ArrayBuffer> } }).Buffer;
  if (buffer) return buffer.from(base64, 'base64');
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** The engine's exports. The module starts on first use, synchronously, so importing costs nothing. */
export function wasm(): Wasm {
  memory ??= glue.initSync({ module: compiled ?? new WebAssembly.Module(decode(WASM_BASE64)) }).memory;
  return glue;
}

/** The numbers of the last send. The view is made again when the memory has grown. */
export function lastSent(): Float64Array {
  if (sent.length === 0 && memory) sent = new Float64Array(memory.buffer, glue.sentAddress(), 9);
  return sent;
}
