// The module comes from text in the code, so no bundler can part the two. The build for workerd replaces this file.
import { BYTES, LETTERS, TEXT } from '../generated/embedded.js';

const FIRST_PREFIX = 0x7d;
const POLICY_LINE = `"content_security_policy": { "extension_pages": "script-src 'self' 'wasm-unsafe-eval'; object-src 'self'" }`;

const CONTENT_SCRIPT =
  "a content script, the page's Content-Security-Policy forbids it and the manifest cannot help: use forbear in the extension's worker, and send that a message";

/** Undoes `embed` in scripts/wasm.mjs, in place. */
function decode(): Uint8Array<ArrayBuffer> {
  const table = new Uint8Array(3 * 128);
  BYTES.forEach((byte, rank) => {
    table[Math.floor(rank / LETTERS.length) * 128 + LETTERS.charCodeAt(rank % LETTERS.length)] = byte;
  });
  const bytes = new TextEncoder().encode(TEXT) as Uint8Array<ArrayBuffer>;
  let length = 0;
  for (let i = 0, end = bytes.length; i < end; i++) {
    const code = bytes[i] as number;
    bytes[length++] = table[
      code < FIRST_PREFIX ? code : (code - FIRST_PREFIX + 1) * 128 + (bytes[++i] as number)
    ] as number;
  }
  return bytes.subarray(0, length);
}

/** What to change, if the runtime refused to compile. */
function remedy(error: unknown): string | undefined {
  const text = String(error);
  if (/disallowed by embedder/i.test(text) && !globalThis.location) return 'Bundle with the export condition "workerd"';
  const isExtensionPage = globalThis.location?.protocol.endsWith('-extension:');
  const isInExtension = (globalThis as { chrome?: { runtime?: { id?: string } } }).chrome?.runtime?.id;
  // There Chromium's error has no words at all.
  if (isInExtension && !isExtensionPage && error instanceof WebAssembly.CompileError) return `In ${CONTENT_SCRIPT}`;
  if (!/content.security.policy|\bCSP\b|disallowed by embedder/i.test(text)) return undefined;
  // A content script in the page's own world looks like any script of the page.
  return isExtensionPage
    ? `Add this line to manifest.json: ${POLICY_LINE}`
    : `Add 'wasm-unsafe-eval' to script-src in the Content-Security-Policy. Or, in ${CONTENT_SCRIPT}`;
}

export function compile(): WebAssembly.Module {
  try {
    return new WebAssembly.Module(decode());
  } catch (cause) {
    const advice = remedy(cause);
    throw advice ? new Error(`forbear may not compile its WebAssembly here. ${advice}`, { cause }) : cause;
  }
}
