// For Node, Deno and Bun. The process has to end by itself.
import process from 'node:process';
import { probe } from './probe.mjs';

const [cases, flag] = process.argv.slice(2);
const transport = flag === '--node-transport' ? (await import('forbear/node')).nodeTransport() : undefined;
console.log(JSON.stringify(await probe(JSON.parse(cases), transport)));
