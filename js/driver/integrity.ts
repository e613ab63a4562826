// fetch's `integrity`. The runtime would hold it against each redirect and error page on the way, and report a mismatch
// as a network fault. So it is kept from the transport, and checked here on the response that the call ends with.

/** Strongest first. */
const ALGORITHMS = ['sha512', 'sha384', 'sha256'];

/** Base64 and its URL form, padded or not, are the same digest. */
const plain = (digest: string): string => digest.replaceAll('-', '+').replaceAll('_', '/').replace(/=+$/, '');

/** Reads the whole body, as fetch does, and rejects as it does unless a digest of the strongest kind given matches. */
export async function checkIntegrity(response: Response, integrity: string): Promise<Response> {
  const given = integrity.split(/\s+/).map((each) => /^(\w+)-([^?]*)/.exec(each) ?? []);
  const digestsBy = (algorithm: string) => given.filter(([, name]) => name?.toLowerCase() === algorithm);
  const algorithm = ALGORITHMS.find((each) => digestsBy(each).length > 0);
  if (!algorithm) return response;
  const bytes = await response.clone().arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest(`SHA-${algorithm.slice(3)}`, bytes));
  const actual = plain(btoa(String.fromCharCode(...digest)));
  if (digestsBy(algorithm).some(([, , expected = '']) => plain(expected) === actual)) return response;
  void response.body?.cancel().catch(() => {});
  throw new TypeError('fetch failed', { cause: new Error('integrity mismatch') });
}
