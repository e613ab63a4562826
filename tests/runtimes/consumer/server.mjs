// What a bundler for a server is given. The bundle is run far from node_modules.
import process from 'node:process';
import { attemptsOf, createFetch } from 'forbear';
import { nodeTransport } from 'forbear/node';

createFetch({ transport: nodeTransport() })(process.argv[2]).then(async (response) =>
  console.log(await response.text(), attemptsOf(response).length),
);
