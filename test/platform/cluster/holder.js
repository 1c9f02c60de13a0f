// Opens the cluster of a data directory, prints its URL, and releases it when stdin ends.
import { text } from 'node:stream/consumers';
import { openCluster } from '../../../dist/platform/cluster/index.js';

const [dataDir, user] = process.argv.slice(2);
if (user) {
  process.setgroups([]);
  process.setgid(Number(user));
  process.setuid(Number(user));
}
const cluster = await openCluster(dataDir, { supervise: false });
console.log(cluster.url);
await text(process.stdin);
await cluster.release();
