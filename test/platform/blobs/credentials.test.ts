import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { startStandIn } from './stand-in.ts';

const WRITE_UNTIL_REFRESHED = `
  const { openBlobStore } = await import('${new URL('../../../dist/platform/blobs/open.js', import.meta.url)}');
  const store = openBlobStore(process.argv[1], '/unused');
  while (String(await store.get('key')) === 'first') await store.put('key', Buffer.from('x'));`;

/** Runs in a process of its own, whose SDK sees nothing of this machine's settings. */
async function useStore(env) {
  const s3 = await startStandIn((response, _, { headers }) => response.end(headers['x-amz-security-token']));
  const args = ['--input-type=module', '-e', WRITE_UNTIL_REFRESHED, `s3://bucket?endpoint=${s3.url}`];
  const { stderr } = await promisify(execFile)(process.execPath, args, {
    env: { HOME: '/nonexistent', ...env },
    timeout: 30_000,
  });
  return { stderr, tokens: [...new Set(s3.requests.map(({ headers }) => headers['x-amz-security-token']))] };
}

/** Answers as the metadata services of EC2 and ECS do. The SDK renews a token five minutes before it expires. */
function startRoleService() {
  const tokens = [
    ['first', 5 * 60 + 3],
    ['second', 3600],
  ];
  return startStandIn((response, _, { url }) => {
    if (!url.endsWith('/role')) return response.end('role');
    const [Token, seconds] = tokens.length > 1 ? tokens.shift() : tokens[0];
    const Expiration = new Date(Date.now() + seconds * 1000);
    response.end(JSON.stringify({ AccessKeyId: 'id', SecretAccessKey: 'secret', Token, Expiration }));
  });
}

test.each([
  ['an instance', (url) => ({ AWS_EC2_METADATA_SERVICE_ENDPOINT: url })],
  ['a container', (url) => ({ AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/role`, AWS_EC2_METADATA_DISABLED: 'true' })],
])('the role of %s is used and refreshed, and nothing is printed', async (_, envOf) => {
  const { url } = await startRoleService();
  expect(await useStore(envOf(url))).toEqual({ stderr: '', tokens: ['first', 'second'] });
});

test('missing credentials are named', async () => {
  await expect(useStore({ AWS_EC2_METADATA_DISABLED: 'true' })).rejects.toThrow('role, or set AWS_ACCESS_KEY_ID');
});
