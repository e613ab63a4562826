// Which server has a key, so that one that hangs costs a cluster only its own hosts.
import type { RedisClient } from './client.js';

const SLOTS = 16384;

/** A cluster's slot for a key: the CRC-16 (XMODEM) of its hash tag, or else of all of it. */
function slotOf(key: string): number {
  let crc = 0;
  for (const byte of new TextEncoder().encode(/^[^{]*\{([^}]+)\}/.exec(key)?.[1] ?? key)) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  return crc % SLOTS;
}

/** The cluster clients of ioredis and of node-redis, which have the primary of each slot. */
interface Cluster {
  slots?: (string[] | { master?: { address: string } } | undefined)[];
  options?: { keyPrefix?: string };
}

/** Gives the address of a key's primary, or an empty text where there is only one or it is not known. */
export function shardFinder(client: RedisClient): (key: string) => string {
  return (key) => {
    const { slots, options } = client as Cluster;
    const shard = slots?.[slotOf((options?.keyPrefix ?? '') + key)];
    return (Array.isArray(shard) ? shard[0] : shard?.master?.address) ?? '';
  };
}
