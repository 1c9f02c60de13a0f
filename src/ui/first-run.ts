import { addFirstRunToken } from '../db/sessions.ts';
import type { Services } from '../services.ts';

/** The link that creates the first admin, while there is no user. Links printed earlier work until then too. */
export async function firstRunLink({ db, publicUrl }: Services): Promise<string | undefined> {
  const token = await addFirstRunToken(db);
  return token && `${publicUrl}/setup?token=${token}`;
}
