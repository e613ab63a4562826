// The module comes from text in the code, so no bundler can part the two. The build for workerd replaces this file.
import { WASM_BASE64 } from './generated/embedded.js';

const POLICY_LINE = `"content_security_policy": { "extension_pages": "script-src 'self' 'wasm-unsafe-eval'; object-src 'self'" }`;

function decode(base64: string): Uint8Array<ArrayBuffer> {
  const buffer = (globalThis as { Buffer?: { from(text: string, encoding: string): Uint8Array<ArrayBuffer> } }).Buffer;
  if (buffer) return buffer.from(base64, 'base64');
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** What to change, if the runtime refused to compile. */
function remedy(error: unknown): string | undefined {
  const text = String(error);
  if (/disallowed by embedder/i.test(text) && !globalThis.location) return 'Bundle with the export condition "workerd"';
  if (!/content.security.policy|\bCSP\b|disallowed by embedder/i.test(text)) return undefined;
  return globalThis.location?.protocol.endsWith('-extension:')
    ? `Add this line to manifest.json: ${POLICY_LINE}`
    : "Add 'wasm-unsafe-eval' to script-src in the Content-Security-Policy";
}

export function compile(): WebAssembly.Module {
  try {
    return new WebAssembly.Module(decode(WASM_BASE64));
  } catch (cause) {
    const advice = remedy(cause);
    throw advice ? new Error(`forbear may not compile its WebAssembly here. ${advice}`, { cause }) : cause;
  }
}
