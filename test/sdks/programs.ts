// Installs each runtime's SDK under .cache/sdks and builds its shop. Each function resolves to the shop's command.
import { execFile } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE, toolDirectory } from '../../scripts/tools.js';
import { cleanEnv } from '../support/errata.ts';

const JAVA_SDK = '8.64.0';
const COPY_JAR = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy';

const source = (path) => join(import.meta.dirname, path);
const cached = (path) => join(CACHE, 'sdks', path);

export const env = {
  ...cleanEnv,
  PATH: [...['python', 'go', 'java'].map(toolDirectory), process.env.PATH].join(delimiter),
  GOPATH: cached('go'),
  GOCACHE: cached('go/build'),
  CGO_ENABLED: '0',
};

const run = (program, ...args) => promisify(execFile)(program, args, { env });

export const node = (client) => [process.execPath, source(`node/${client}.cjs`)];

export async function python() {
  const interpreter = cached('python/bin/python');
  await run('python3', '-m', 'venv', cached('python'));
  await run(interpreter, '-m', 'pip', 'install', '-q', '-r', source('python/requirements.txt'));
  return [interpreter, source('python/shop.py')];
}

export async function go() {
  await run('go', 'build', '-C', source('go'), '-modcacherw', '-buildvcs=false', '-o', cached('go/shop'));
  return [cached('go/shop')];
}

export async function java() {
  const classes = cached('java');
  const jar = join(classes, `sentry-${JAVA_SDK}.jar`);
  const artifact = [`-Dartifact=io.sentry:sentry:${JAVA_SDK}`, `-DoutputDirectory=${classes}`];
  await run('mvn', '-B', '-q', `-Dmaven.repo.local=${cached('maven')}`, COPY_JAR, ...artifact);
  await run('javac', '-cp', jar, '-d', classes, source('java/Shop.java'));
  return ['java', '-cp', [classes, jar].join(delimiter), 'com.example.shop.Shop'];
}
