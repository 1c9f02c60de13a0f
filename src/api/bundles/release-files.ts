// The upload from before bundles: one file a request, each of which becomes a bundle of its own.
import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { NotFoundError, UserError } from '../../base/errors.ts';
import { deleteReleaseFile, type FileFilter, listReleaseFiles, type ReleaseFile } from '../../db/bundle-files.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { sendDownload } from '../../ui/download.ts';
import { readBundleFile } from '../../worker/source-maps/packs.ts';
import { paged } from '../paging.ts';
import { Dist } from '../release-input.ts';
import { releaseOf, releasePaths } from '../releases.ts';
import { type Call, checked, type Route, route } from '../route.ts';
import { readForm } from './form.ts';
import { UPLOAD_LIMITS } from './limits.ts';
import { hasMapName, storeBundle } from './store.ts';

const fileJson = ({ id, url, dist, headers, size, sha1, uploaded_at }: ReleaseFile): object => ({
  id: String(id),
  name: url,
  dist: dist || null,
  headers,
  size,
  sha1,
  dateCreated: uploaded_at,
});

async function filesOfRelease(call: Call): Promise<FileFilter> {
  const rows = await releaseOf(call);
  return { projectIds: rows.map((row) => row.project_id), release: rows[0].version };
}

async function fileOf(call: Call, filter: Partial<FileFilter> = { id: call.id('file') }): Promise<ReleaseFile> {
  const [file] = await listReleaseFiles(call.db, { ...(await filesOfRelease(call)), ...filter });
  if (!file) throw new NotFoundError('The release has no such file');
  return file;
}

function parseHeader(header: string): [string, string] {
  const colon = header.indexOf(':');
  if (colon < 1) throw new UserError('header: it is not of the form Name:value');
  return [header.slice(0, colon).trim().toLowerCase(), header.slice(colon + 1).trim()];
}

async function upload(call: Call): Promise<object> {
  const { projectIds, release } = await filesOfRelease(call);
  const { fields, files } = await readForm(call.request, UPLOAD_LIMITS.fileBytes);
  const file = files.find(({ field }) => field === 'file');
  if (!file) throw new UserError('The form has no file called "file"');
  const url = fields.get('name') || file.filename;
  const dist = checked(z.object({ dist: Dist }), { dist: fields.get('dist') }).dist ?? '';
  const headers = Object.fromEntries(fields.getAll('header').map(parseHeader));

  let id: number | undefined;
  for (const projectId of projectIds) {
    if ((await listReleaseFiles(call.db, { projectIds: [projectId], release, url, dist })).length > 0) continue;
    const artifact = { url, isMap: hasMapName(url), headers, content: file.content };
    [id] = await storeBundle(call.services, { projectId, release, dist, checksum: randomUUID() }, [artifact]);
  }
  if (!id) throw new Refusal(409, 'duplicate', 'A file matching this name already exists for the given release');
  call.response.status(201);
  return fileJson(await fileOf(call, { id }));
}

export const releaseFileRoutes: Route[] = [
  route('get', releasePaths('/files'), ['releases'], async (call) => {
    const sha1s = call.url.searchParams.getAll('checksum');
    const filter = {
      ...(await filesOfRelease(call)),
      urlPart: call.option('query', String),
      ...(sha1s.length > 0 && { sha1s }),
    };
    return (await paged(call, (page) => listReleaseFiles(call.db, filter, page))).map(fileJson);
  }),
  route('post', releasePaths('/files'), ['releases'], upload),
  route('get', releasePaths('/files/:file'), ['releases'], async (call) => {
    const file = await fileOf(call);
    if (!call.wantsDownload) return fileJson(file);
    const content = await readBundleFile(call.services.blobs, file);
    if (!content) throw new NotFoundError('The file is missing from the blob store. Check ERRATA_BLOB_URL');
    return sendDownload(call.response, file.url, Readable.from(content));
  }),
  route('delete', releasePaths('/files/:file'), ['releases'], async (call) => {
    await deleteReleaseFile(call.db, (await fileOf(call)).id);
    call.response.status(204);
  }),
].flat();
