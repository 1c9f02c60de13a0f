import { decodeStorePayload } from '../protocol/body.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Contents } from './contents.ts';
import { bytesOf, type Screened, screenItems, type Unscreened } from './items.ts';
import { paced } from './pacing.ts';
import type { Submission } from './submission.ts';
import { asBuffer, Thread } from './thread.ts';

/** JSON up to this size takes the main thread some tens of milliseconds at worst, and most of it far less than one. */
const INLINE_BYTES = 64 * 1024;
/** Every twenty bytes of a security request can be an event. */
const INLINE_SECURITY_BYTES = 4 * 1024;

const thread = new Thread<Unscreened, Screened>(new URL('./screen-thread.js', import.meta.url));

/** Undefined if the request is too large for the main thread. */
function screenInline(request: Unscreened): Screened | undefined {
  const { endpoint, items } = request;
  const size = items.reduce((sum, item) => sum + item.size, 0);
  if (size > (endpoint === 'security' ? INLINE_SECURITY_BYTES : INLINE_BYTES)) return undefined;
  if (endpoint !== 'store' || !items[0]) return screenItems(request);
  const json = decodeStorePayload(bytesOf(items[0]), INLINE_BYTES);
  return json && screenItems({ ...request, items: [{ ...items[0], pieces: [json] }], unwrapped: true });
}

async function screenOnThread(projectId: number, request: Unscreened): Promise<Screened> {
  await thread.acquire(projectId);
  const result = await thread.ask(request).finally(() => thread.release());
  for (const event of result.events) [event.template, event.fills] = [asBuffer(event.template), asBuffer(event.fills)];
  return result;
}

function addFiles(submission: Submission, { files }: Contents, { eventId, refusal, filesOutcome }: Screened): void {
  for (const file of files) {
    if (filesOutcome) submission.count(...filesOutcome);
    else if (file.dropped === 'too_large') submission.count('invalid', 'attachment_too_large');
    else if (file.dropped) submission.count('rate_limited', 'attachment_overloaded');
    else if (!eventId || refusal) submission.count('invalid', 'attachment_without_event');
    else submission.files.push({ ...file, eventId });
  }
}

/** Fills the submission with the items of `contents` that can be written, and counts the others. */
export async function screen(submission: Submission, contents: Contents): Promise<void> {
  const { endpoint, projectId, receivedAt, clientIp, query, request: http } = submission.upload;
  const request: Unscreened = {
    endpoint,
    items: contents.items,
    settings: submission.sender.project.settings,
    receivedAt,
    clientIp,
    client: endpoint === 'security' ? undefined : submission.client,
    eventId: contents.eventId,
    sentAt: contents.sentAt,
    release: query.get('sentry_release') ?? undefined,
    environment: query.get('sentry_environment') ?? undefined,
    userAgent: http.headers['user-agent'],
  };
  const result = (await paced(projectId, () => screenInline(request))) ?? (await screenOnThread(projectId, request));
  contents.items = [];

  const { refusal } = result;
  submission.events = result.events;
  submission.reports = result.reports;
  submission.eventId = result.eventId;
  submission.refusal = refusal && new Refusal(refusal.status, refusal.reason, refusal.message);
  for (const outcome of result.outcomes) submission.count(...outcome);
  addFiles(submission, contents, result);
}
