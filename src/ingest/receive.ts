import { timingSafeEqual } from 'node:crypto';
import { type Credentials, parseDsn, readCredentials } from '../protocol/auth.ts';
import { type Envelope, parseEnvelope } from '../protocol/envelope.ts';
import { originAllowed } from '../protocol/origins.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { FrontDoor } from './front-door.ts';
import { readEnvelope, readFeedback, readSecurity, readStore } from './items.ts';
import { Submission } from './submission.ts';
import type { Upload } from './upload.ts';

const unauthorized = (reason: string, message: string): Refusal => new Refusal(401, reason, message);

function sameSecret(given: string, actual: string): boolean {
  const [a, b] = [Buffer.from(given.toLowerCase()), Buffer.from(actual)];
  return a.length === b.length && timingSafeEqual(a, b);
}

function checkKey({ sender: { key, project } }: Submission, { secret }: Credentials, projectRef?: string): void {
  if (!key.active) throw unauthorized('disabled_key', 'The key is disabled');
  if (secret && !sameSecret(secret, key.secret))
    throw unauthorized('wrong_secret', 'The secret does not match the key');
  if (projectRef !== undefined && projectRef !== String(project.id) && projectRef !== project.slug) {
    throw unauthorized('wrong_project', 'The key belongs to another project');
  }
}

function checkOrigin({ sender }: Submission, origin: string | undefined): void {
  if (origin && !originAllowed(origin, sender.project.settings['allowed-origins'])) {
    const site = URL.parse(origin)?.origin ?? origin;
    throw new Refusal(
      403,
      'origin',
      `Invalid origin: ${site.slice(0, 200)} is not among the project's allowed-origins`,
    );
  }
}

function credentialsOf({ request, query }: Upload): Credentials | undefined {
  const dsn = /^DSN +(\S+)/i.exec(request.headers.authorization ?? '')?.[1];
  return dsn ? parseDsn(dsn) : readCredentials(request.headers, query);
}

const dsnOf = ({ header }: Envelope): Credentials | undefined =>
  typeof header.dsn === 'string' ? parseDsn(header.dsn) : undefined;

/** Checks the key and origin, then decodes the body into normalized items. */
export async function receive(upload: Upload, door: FrontDoor): Promise<Submission> {
  const { endpoint, request } = upload;
  const sent = credentialsOf(upload);
  // A tunnel passes on nothing but the body, so there the envelope has to be read before its key is known.
  const tunnelled = !sent && endpoint === 'envelope' ? parseEnvelope(await upload.body()) : undefined;
  const credentials = sent ?? (tunnelled && dsnOf(tunnelled));
  if (!credentials)
    throw unauthorized('no_key', 'No key was sent: use X-Sentry-Auth, sentry_key or a dsn in the envelope');
  const sender = await door.directory.find(credentials.key);
  if (!sender) throw unauthorized('unknown_key', 'The key is not known');

  const submission = new Submission(upload, sender, () => door.producer.tally(sender.project.id));
  try {
    checkKey(
      submission,
      credentials,
      sent && upload.projectRef !== undefined ? upload.projectRef : credentials.projectId?.toString(),
    );
    if (endpoint === 'security') {
      readSecurity(submission, await upload.body());
      for (const event of submission.events) checkOrigin(submission, event.csp?.document_uri);
      return submission;
    }
    checkOrigin(submission, request.headers.origin ?? request.headers.referer);
    if (endpoint === 'envelope') {
      readEnvelope(submission, tunnelled ?? parseEnvelope(await upload.body()), credentials.client);
    } else if (endpoint === 'user-feedback') {
      readFeedback(submission, await upload.body());
    } else {
      readStore(submission, request.method === 'GET' ? dataInQuery(upload) : await upload.body(), credentials.client);
    }
    return submission;
  } catch (error) {
    // A request that cannot be read counts as one item.
    const { status, reason } = error instanceof Refusal ? error : { status: 500, reason: 'fault' };
    submission.count(status === 503 ? 'rate_limited' : 'invalid', reason, submission.size || 1);
    throw error;
  }
}

function dataInQuery({ query }: Upload): Buffer {
  const data = query.get('sentry_data')?.trim();
  if (!data) throw new Refusal(400, 'empty_body', 'A GET request needs the event in sentry_data');
  // An unescaped plus sign of base64 reads as a space.
  return Buffer.from(data.startsWith('{') ? data : data.replaceAll(' ', '+'));
}
