import type { PostProcessor, PostProcessorContext, Processor } from '../core/event/extensions.ts';
import type { Project } from '../core/project.ts';
import type { Blobs } from '../platform/blobs/blobs.ts';
import type { Config } from '../platform/config.ts';
import type { Db } from '../platform/db/database.ts';

/** What Errata's own processors get, beyond what a user's do. */
export interface WorkerContext extends PostProcessorContext {
  project: Project;
  /** For a post-processor, the transaction that marks its events as done. */
  db: Db;
  blobs: Blobs;
  config: Config;
}

/** A processor must not change the event it is given, whose frames other events share: it returns a new one. */
export type Extensions = (Processor<WorkerContext> | PostProcessor<WorkerContext>)[];
