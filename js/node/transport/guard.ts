export function permitted(_url: URL, _addresses: string[], _allow: readonly string[]): string[] {
  throw new TypeError('nodeTransport cannot enforce guard.publicOnly');
}
