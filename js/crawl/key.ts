// A job's default key. It is stored, so this function can never change.

const MULTIPLIERS = [0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f] as const;

function avalanche(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), MULTIPLIERS[0]);
  const twice = Math.imul(once ^ (once >>> 13), MULTIPLIERS[1]);
  return twice ^ (twice >>> 16);
}

/** 96 bits as hex: a million jobs collide once in 10^17 runs. Web Crypto would be asynchronous, and far slower. */
export function keyOf(method: string, url: string, body: string): string {
  const text = `${method} ${url} ${body}`;
  let [a, b, c] = [0x243f6a88, 0x13198a2e, text.length];
  for (let at = 0; at < text.length; at++) {
    a = Math.imul(a ^ text.charCodeAt(at), MULTIPLIERS[0]);
    a ^= a >>> 15;
    b = Math.imul(b ^ a, MULTIPLIERS[1]);
    b ^= b >>> 13;
    c = Math.imul(c ^ b, MULTIPLIERS[2]);
    c ^= c >>> 16;
    a = (a + c) | 0;
  }
  const digits: number[] = [];
  for (const word of [avalanche(a), avalanche(b ^ a), avalanche(c ^ b)]) {
    for (let shift = 28; shift >= 0; shift -= 4) digits.push('0123456789abcdef'.charCodeAt((word >>> shift) & 15));
  }
  return String.fromCharCode(...digits);
}
