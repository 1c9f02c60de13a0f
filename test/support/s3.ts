import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { freePort, startListener } from './ports.ts';

const INSTALLED = join(import.meta.dirname, '../../.cache/seaweedfs/bin');

/** A real S3 server (SeaweedFS) on loopback with one empty bucket. It admits only the credentials in `env`. */
export async function startS3() {
  const directory = await mkdtemp(join(tmpdir(), 'errata-s3-'));
  await mkdir(join(directory, 'data'));
  const accessKey = randomBytes(10).toString('hex');
  // Real secrets hold slashes and plus signs.
  const secretKey = `${randomBytes(18).toString('hex')}/+`;
  const identity = {
    name: 'errata',
    credentials: [{ accessKey, secretKey }],
    actions: ['Admin', 'Read', 'Write', 'List'],
  };
  await writeFile(join(directory, 's3.json'), JSON.stringify({ identities: [identity] }));

  const flags = {
    dir: join(directory, 'data'),
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    'master.telemetry': false,
    'master.peers': 'none',
    'master.volumeSizeLimitMB': 256,
    'volume.max': 50,
    'volume.minFreeSpace': '100MiB',
    'filer.localSocket': join(directory, 'filer.sock'),
    s3: true,
    's3.config': join(directory, 's3.json'),
    's3.domainName': 's3.localhost',
    's3.localSocket': join(directory, 's3.sock'),
    's3.port.iceberg': 0,
  };
  for (const part of ['master', 'volume', 'filer', 's3']) {
    flags[`${part}.port`] = await freePort();
    flags[`${part}.port.grpc`] = await freePort();
  }

  const bucket = 'errata';
  const endpoint = `http://127.0.0.1:${flags['s3.port']}`;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const credentials = { accessKeyId: accessKey, secretAccessKey: secretKey };
  const client = new S3({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true, maxAttempts: 1 });
  const succeeds = (request) => request.then(Boolean, () => false);
  const takesWrites = async () => {
    await succeeds(client.createBucket({ Bucket: bucket }));
    const probe = { Bucket: bucket, Key: 'probe' };
    // A new server takes one write at once, then holds up the next for about 15 seconds.
    const write = () => succeeds(client.putObject({ ...probe, Body: 'x' }));
    return (await write()) && (await write()) && succeeds(client.deleteObject(probe));
  };
  const args = ['server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
  const env = { PATH: process.env.PATH + delimiter + INSTALLED, HOME: directory };
  const kill = await startListener('weed', args, takesWrites, { cwd: directory, env });

  return {
    blobUrl: `s3://${bucket}/blobs?endpoint=${endpoint}`,
    env: { AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey },
    endpoint,
    bucket,
    client,
    async stop() {
      await kill();
      await rm(directory, { recursive: true, force: true });
      // SeaweedFS puts these in /tmp whatever it is told.
      for (const part of ['master', 'volume', 'filer', 's3']) {
        await rm(`/tmp/seaweedfs-${part}-grpc-${flags[`${part}.port.grpc`]}.sock`, { force: true });
      }
    },
  };
}
