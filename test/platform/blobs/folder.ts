import { join } from 'node:path';
import { folderPath } from '../../../src/platform/blobs/folders.ts';

/** The start of the paths of an installation's blobs, within its store. */
export async function blobPrefixOf({ query }) {
  return folderPath((await query('SELECT blob_folder FROM internal.installation'))[0].blob_folder);
}

/** The directory that holds an installation's blobs. */
export async function blobFolderOf(errata) {
  return join(errata.env.ERRATA_BLOB_URL ?? join(errata.dataDir, 'blobs'), await blobPrefixOf(errata));
}
