import type { PostProcessor, Processor } from 'errata-server';

export const processor: Processor = {
  name: 'project as logger',
  process: (event, { project }) => ({ ...event, logger: project.slug }),
};

export const postProcessor: PostProcessor = {
  name: 'read new issues',
  async postProcess(events, { loadEvent }) {
    for (const { isNew, eventId } of events) if (isNew) await loadEvent(eventId);
  },
};

export const mistaken: Processor = {
  name: 'proves that the types are not `any`',
  // @ts-expect-error: there is no such level.
  process: (event) => ({ ...event, level: 'loud' }),
};
