// File names that are safe on every system, whatever a URL, a key or a server says.
import { createHash } from 'node:crypto';

/** Only types that a double click shows rather than runs. */
const EXTENSIONS: Record<string, string> = {
  'text/html': 'html',
  'application/xhtml+xml': 'html',
  'text/plain': 'txt',
  'text/csv': 'csv',
  'text/css': 'css',
  'text/markdown': 'md',
  'text/xml': 'xml',
  'application/xml': 'xml',
  'application/json': 'json',
  'application/pdf': 'pdf',
  'application/zip': 'zip',
  'application/gzip': 'gz',
  'image/jpeg': 'jpg',
  'image/png': 'png',
  'image/gif': 'gif',
  'image/webp': 'webp',
  'image/avif': 'avif',
  'image/svg+xml': 'svg',
  'audio/mpeg': 'mp3',
  'video/mp4': 'mp4',
  'video/webm': 'webm',
};

function extensionFor(contentType: string | undefined): string {
  const type = (contentType ?? '').replace(/;.*/s, '').trim().toLowerCase();
  if (Object.hasOwn(EXTENSIONS, type)) return EXTENSIONS[type] as string;
  return /\+(json|xml)$/.exec(type)?.[1] ?? (type.startsWith('text/') ? 'txt' : 'bin');
}

/** A default key is a hash already. A key of the user's own is hashed: it may hold anything. */
export function fileKey(key: string): string {
  return /^[\da-f]{16,64}$/.test(key) ? key : createHash('sha256').update(key).digest('hex').slice(0, 32);
}

function slug(text: string, length: number): string {
  return text
    .toLowerCase()
    .replace(/%[\da-f]{2}/g, '-')
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, length)
    .replace(/^-|-$/g, '');
}

/** Such as `example-com-docs-intro_3fa9….html`: words for people, and the key to keep it unique. */
export function pageName(url: string, key: string, contentType: string | undefined): string {
  const { host, pathname } = new URL(url);
  return `${slug(host + pathname, 80) || 'page'}_${fileKey(key)}.${extensionFor(contentType)}`;
}

/** The runtime's fetch unpacks a gzip file that is labelled as encoded, and what is left must not be called one. */
export function trueName(name: string, start: Uint8Array): string {
  return start[0] === 0x1f ? name : name.replace(/\.gz$/, '.bin');
}
