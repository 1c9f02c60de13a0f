import { decodeStorePayload } from '../core/protocol/body.ts';
import type { ProjectSettings } from '../core/settings/project.ts';
import { getOrAdd } from '../platform/base/collections.ts';
import { HttpError } from '../platform/base/http-error.ts';
import { threadEntry } from '../platform/package.ts';
import type { Contents } from './contents.ts';
import { Helpers } from './helpers.ts';
import type { KindsByType } from './item-kind.ts';
import { paced } from './pacing.ts';
import { scrubText } from './screen.ts';
import type { ThreadRequest } from './screen-thread.ts';
import { bytesOf, type ScreenRequest, type ScreenResult, screenItems } from './screening.ts';
import { eventsOf, type Submission } from './submission.ts';
import { asBuffer, Thread } from './thread.ts';

/** JSON up to this size takes the main thread some tens of milliseconds at worst, and most of it far less than one. */
const INLINE_BYTES = 64 * 1024;
/** Every twenty bytes of a security request can be an event. */
const INLINE_SECURITY_BYTES = 4 * 1024;
/** Less than this is quicker to screen than to hand to a thread and take back. */
const HANDOVER_BYTES = 16 * 1024;

function addFiles(
  submission: Submission,
  { files }: Contents,
  { eventId, rejection, filesOutcome }: ScreenResult,
): void {
  for (const file of files) {
    const { type, category, dropped } = file;
    if (filesOutcome) submission.count(category, ...filesOutcome);
    else if (dropped)
      submission.count(category, dropped === 'overloaded' ? 'rate_limited' : 'invalid', `${type}_${dropped}`);
    else if (!eventId || rejection) submission.count(category, 'invalid', `${type}_without_event`);
    else submission.files.push({ ...file, eventId, name: scrubText(submission.sender.project.settings, file.name) });
  }
}

/** Settings reach a thread as a new copy each time. It goes by this number to keep its caches for them. */
const settingsIds = new WeakMap<ProjectSettings, number>();
let settingsCount = 0;

async function ask(thread: Thread<ThreadRequest, ScreenResult>, request: ScreenRequest): Promise<ScreenResult> {
  const result = await thread.ask([request, getOrAdd(settingsIds, request.settings, () => settingsCount++)]);
  for (const event of eventsOf(result.items)) {
    event.template = asBuffer(event.template);
    event.fills = asBuffer(event.fills);
  }
  return result;
}

const sizeOf = ({ items }: ScreenRequest): number => items.reduce((sum, item) => sum + item.size, 0);

/** Has each item parsed by its kind: on the main thread or, if that is busy or the request is large, on another. */
export class Screener {
  readonly #forLarge: Thread<ThreadRequest, ScreenResult>;
  readonly #helpers: Helpers<ThreadRequest, ScreenResult>;

  constructor(private readonly kinds: KindsByType) {
    const modules = [...kinds.values()].filter((kind) => kind.parse).map((kind) => kind.module);
    const create = (): Thread<ThreadRequest, ScreenResult> => new Thread(threadEntry('ingest/screen-thread'), modules);
    this.#forLarge = create();
    this.#helpers = new Helpers(create);
  }

  /** Fills the submission with the items of `contents` that can be written, and counts the others. */
  async screen(submission: Submission, contents: Contents): Promise<void> {
    const { endpoint, projectId, receivedAt, clientIp, query, request: http } = submission.upload;
    const request: ScreenRequest = {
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
    const result = (await this.#screenSoon(projectId, request)) ?? (await this.#screenLarge(projectId, request));
    contents.items = [];

    const { rejection } = result;
    submission.items = result.items;
    submission.eventId = result.eventId;
    submission.reply = result.reply;
    submission.rejection = rejection && new HttpError(rejection.status, rejection.reason, rejection.message);
    for (const outcome of result.outcomes) submission.count(...outcome);
    addFiles(submission, contents, result);
  }

  /** Returns undefined if the request is too large for the main thread. */
  #screenSoon(projectId: number, request: ScreenRequest): ScreenResult | Promise<ScreenResult | undefined> | undefined {
    const size = sizeOf(request);
    if (size > (request.endpoint === 'security' ? INLINE_SECURITY_BYTES : INLINE_BYTES)) return undefined;
    const here = (): ScreenResult | Promise<ScreenResult | undefined> | undefined =>
      paced(projectId, () => this.#inline(request));
    const helper =
      size > HANDOVER_BYTES &&
      request.endpoint === 'envelope' &&
      this.#helpers.find(() => [{ ...request, items: [] }, -1]);
    // A helper that dies may have died of another request.
    return helper ? ask(helper, request).catch(here) : here();
  }

  #inline(request: ScreenRequest): ScreenResult | undefined {
    const { endpoint, items } = request;
    if (endpoint !== 'store' || !items[0]) return screenItems(request, this.kinds);
    const json = decodeStorePayload(bytesOf(items[0]), INLINE_BYTES);
    return json && screenItems({ ...request, items: [{ ...items[0], pieces: [json] }], unwrapped: true }, this.kinds);
  }

  async #screenLarge(projectId: number, request: ScreenRequest): Promise<ScreenResult> {
    await this.#forLarge.acquire(projectId);
    return ask(this.#forLarge, request).finally(() => this.#forLarge.release());
  }
}
