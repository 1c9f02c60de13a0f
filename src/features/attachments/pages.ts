import { sendDownload } from '../../api/download.ts';
import { parseWholeNumber } from '../../platform/base/values.ts';
import type { Site } from '../../ui/site.ts';
import { openAttachment } from './operations.ts';

export function register(site: Site): void {
  site.page('issues:read', '/attachments/:id', async (request) => {
    const { name, stream } = await request.run(openAttachment, { id: parseWholeNumber(request.param('id')) });
    await sendDownload(request.response, name, stream);
    return undefined;
  });
}
