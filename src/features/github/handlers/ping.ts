import { z } from 'zod';
import { type Handler, repository } from '../handler.ts';
import { recordRepository } from '../queries.ts';

/** The ping of an organization's hook names no repository. */
const payload = z.object({ repository: repository.nullish() });

export const ping: Handler<z.infer<typeof payload>> = {
  read: (sent) => payload.parse(sent),
  async handle({ repository: pinged }, { tx, project }) {
    if (pinged) await recordRepository(tx, project.id, pinged.full_name, pinged.html_url);
    return { state: 'done', result: pinged ? `connected to ${pinged.full_name}` : 'connected' };
  },
};
